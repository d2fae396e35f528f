package dev.stepwise.dsl.table;

import dev.stepwise.core.Internal;
import dev.stepwise.dsl.internal.Codegen;
import dev.stepwise.dsl.internal.Opaque;
import dev.stepwise.dsl.phase.Select;

/** A projection that takes each field from the field of the same name in some rows, unless it is set. */
public abstract class Copy<C> extends Opaque implements Projection<C, Select> {
    /** @hidden */
    @Internal
    protected Copy(Codegen.Copying fields) {
        super(fields);
    }
}
