package dev.stepwise.annotations.processor;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.WildcardTypeName;

/** The library's classes that generated code names. The processor does not depend on them. */
final class Api {
    static final String DSL = "dev.stepwise.dsl";

    /** The only internal class among them. */
    static final ClassName CODEGEN = ClassName.get(DSL + ".internal", "Codegen");

    static final ClassName VALUES = CODEGEN.nestedClass("Values");
    static final ClassName COLUMNS_BASE = CODEGEN.nestedClass("ColumnsBase");
    static final ClassName PER_ROW = ClassName.get(DSL + ".phase", "PerRow");
    static final ClassName SELECT = ClassName.get(DSL + ".phase", "Select");
    static final TypeName ANY = WildcardTypeName.subtypeOf(Object.class);

    private Api() {}

    static ClassName expr(String name) {
        return ClassName.get(DSL + ".expr", name);
    }

    static ClassName table(String name) {
        return ClassName.get(DSL + ".table", name);
    }

    static ClassName function(String name) {
        return ClassName.get(DSL + ".function", name);
    }

    /** Any phase that a step of the family may put out. */
    static TypeName phaseOf(TypeName family) {
        return WildcardTypeName.subtypeOf(of(ClassName.get(DSL + ".phase", "In"), family));
    }

    static TypeName is(TypeName column) {
        return of(expr("Is"), WildcardTypeName.supertypeOf(column));
    }

    static TypeName of(ClassName generic, TypeName... arguments) {
        return ParameterizedTypeName.get(generic, arguments);
    }
}
