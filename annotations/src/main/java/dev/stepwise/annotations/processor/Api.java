package dev.stepwise.annotations.processor;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;

/** The library's classes that generated code names. The processor does not depend on them. */
final class Api {
    private static final String EXPR = "dev.stepwise.dsl.expr";
    private static final String PHASE = "dev.stepwise.dsl.phase";
    private static final String TABLE = "dev.stepwise.dsl.table";
    private static final String TYPES = "dev.stepwise.core.plan.type";

    static final ClassName TYPE = ClassName.get(TYPES, "Type");
    static final ClassName FIELD = ClassName.get(TYPES, "Field");
    static final ClassName FACTS = ClassName.get(TYPES, "TableSpec", "Facts");
    static final ClassName PER_ROW = ClassName.get(PHASE, "PerRow");
    static final ClassName SELECT = ClassName.get(PHASE, "Select");
    static final ClassName IN = ClassName.get(PHASE, "In");

    private Api() {}

    static ClassName expr(String name) {
        return ClassName.get(EXPR, name);
    }

    static ClassName table(String name, String... nested) {
        return ClassName.get(TABLE, name, nested);
    }

    static TypeName of(ClassName generic, TypeName... arguments) {
        return ParameterizedTypeName.get(generic, arguments);
    }
}
