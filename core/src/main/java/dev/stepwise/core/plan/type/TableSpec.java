package dev.stepwise.core.plan.type;

import java.io.Serializable;
import java.util.Set;

/** A table class: its name, its row type and what it declares about its data. */
public record TableSpec(String name, Type.Struct row, Facts facts) implements Serializable {

    /** Guides the planner where it has measured nothing. Zero expected rows means undeclared. */
    public record Facts(long expectedRows, Set<String> partitionColumns, Set<String> skewedColumns)
            implements Serializable {
        public static final Facts NONE = new Facts(0, Set.of(), Set.of());
    }
}
