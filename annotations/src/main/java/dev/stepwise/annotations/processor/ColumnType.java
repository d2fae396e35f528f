package dev.stepwise.annotations.processor;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.TypeName;
import java.util.Arrays;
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

    TypeName column(boolean isNullable) {
        return isNullable ? nullable : required;
    }
}
