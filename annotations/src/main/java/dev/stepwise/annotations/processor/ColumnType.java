package dev.stepwise.annotations.processor;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a Java type appears in generated code.
 *
 * @param declaration the expression that builds its plan type
 * @param value its Java type in expressions, where all whole numbers are Long and all floating ones Double
 * @param required its column class where it is non-null, and {@code nullable} where it is not
 */
record ColumnType(CodeBlock declaration, TypeName value, TypeName required, TypeName nullable, boolean isRecord) {

    static ColumnType of(CodeBlock declaration, TypeName value, String kind, TypeName... kindArguments) {
        TypeName[] arguments = Stream.concat(Arrays.stream(kindArguments), Stream.of(Api.PER_ROW))
                .toArray(TypeName[]::new);
        return new ColumnType(
                declaration,
                value,
                Api.of(Api.expr(kind), arguments),
                Api.of(Api.expr(kind + "Opt"), arguments),
                false);
    }

    /** The parameter that takes a plain Java value; empty for a record, a list or a map. */
    Optional<TypeName> literal() {
        return Optional.of(value)
                .filter(type -> !isRecord && !(type instanceof ParameterizedTypeName))
                .map(type -> type.isBoxedPrimitive() ? type.unbox() : type);
    }

    TypeName column(boolean isNullable) {
        return isNullable ? nullable : required;
    }
}
