package dev.stepwise.core.plan.type;

import java.io.Serializable;
import java.util.List;

/** Converts between an object and its field values, in declaration order. It travels to executors. */
public interface RowCodec<R> extends Serializable {
    Class<?> javaClass();

    R decode(List<?> values);

    List<?> encode(R row);
}
