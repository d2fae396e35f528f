package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.type.RowCodec;
import java.util.Collections;
import java.util.List;

/** A row without a declared class is collected as a list of its values. */
enum ListCodec implements RowCodec<List<?>> {
    INSTANCE;

    @Override
    public Class<?> javaClass() {
        return List.class;
    }

    @Override
    public List<?> decode(List<?> values) {
        return Collections.unmodifiableList(values);
    }

    @Override
    public List<?> encode(List<?> row) {
        return row;
    }
}
