package dev.stepwise.annotations.processor;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.FieldSpec;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import com.palantir.javapoet.WildcardTypeName;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;

/** Writes a row class's descriptor: its constant, schema and codec. */
record DescriptorWriter(RowClass row) {
    private static final TypeName VALUES = Api.of(ClassName.get(List.class), WildcardTypeName.subtypeOf(Object.class));

    TypeSpec.Builder write() {
        Names names = row.names();
        TypeSpec.Builder type = TypeSpec.classBuilder(names.descriptor())
                .addJavadoc("Describes {@link $T} to Stepwise.\n", names.row())
                .superclass(Api.of(
                        Api.table(row.table().isPresent() ? "TableType" : "RowType"), names.row(), names.columns()))
                .addField(FieldSpec.builder(
                                names.descriptor(), names.constant(), Modifier.PUBLIC, Modifier.STATIC, Modifier.FINAL)
                        .initializer("new $T()", names.descriptor())
                        .build())
                .addMethod(MethodSpec.constructorBuilder()
                        .addModifiers(Modifier.PRIVATE)
                        .addStatement("super($L)", lines(declaration()))
                        .build());
        BuilderWriter builders = new BuilderWriter(row);
        builders.addStages(type);
        builders.addCopy(type);
        return type.addMethod(overriding("present", TypeName.get(Object.class), Api.table("Columns"), "columns")
                        .addStatement(
                                "return columns.optional() ? new $T(columns) : new $T(columns)",
                                names.optionalColumns(),
                                names.columns())
                        .build())
                .addMethod(overriding("decode", names.row(), VALUES, "values")
                        .addStatement("return $L", construction())
                        .build())
                .addMethod(overriding("encode", VALUES, names.row(), "row")
                        .addStatement(
                                "return $T.<Object>asList($L)",
                                Arrays.class,
                                lines(row.properties().stream()
                                        .map(p -> CodeBlock.of(
                                                p.wrapped() ? "row.$N().orElse(null)" : "row.$N()", p.accessor()))))
                        .build());
    }

    private Stream<CodeBlock> declaration() {
        Stream<CodeBlock> table = row.table().stream()
                .flatMap(annotation -> Stream.of(
                        CodeBlock.of(
                                "$S",
                                annotation.name().isEmpty()
                                        ? Names.snakeCase(row.names().row().simpleName())
                                        : annotation.name()),
                        CodeBlock.of(
                                "new $T($LL, $L, $L)",
                                Api.FACTS,
                                Long.toString(annotation.expectedRows()),
                                columns(RowClass.Property::partitioned),
                                columns(RowClass.Property::skewed))));
        Stream<CodeBlock> fields = row.properties().stream()
                .map(p -> CodeBlock.of(
                        "new $T($S, $S, $L, $L)",
                        Api.FIELD,
                        p.name(),
                        p.column(),
                        p.type().declaration(),
                        p.nullable()));
        return Stream.of(Stream.of(CodeBlock.of("$T.class", row.names().row())), table, fields)
                .flatMap(part -> part);
    }

    private CodeBlock columns(Predicate<RowClass.Property> marked) {
        return CodeBlock.of(
                "$T.of($L)",
                Set.class,
                row.properties().stream()
                        .filter(marked)
                        .map(p -> CodeBlock.of("$S", p.column()))
                        .collect(CodeBlock.joining(", ")));
    }

    private CodeBlock construction() {
        List<RowClass.Property> properties = row.properties();
        if (row.immutables().isEmpty()) {
            return CodeBlock.of(
                    "new $T($L)",
                    row.names().row(),
                    lines(IntStream.range(0, properties.size()).mapToObj(this::value)));
        }
        ImmutablesStyle style = row.immutables().get();
        CodeBlock.Builder chain = style.newBuilder().toBuilder();
        IntStream.range(0, properties.size())
                .forEach(i ->
                        chain.add("\n.$N($L)", style.setter(properties.get(i).name()), value(i)));
        return chain.add("\n.$N()", style.build()).build();
    }

    private CodeBlock value(int index) {
        RowClass.Property property = row.properties().get(index);
        CodeBlock value =
                CodeBlock.of("$T.<$T>value(values, $L)", row.names().descriptor(), property.javaType(), index);
        return property.wrapped() ? CodeBlock.of("$T.ofNullable($L)", Optional.class, value) : value;
    }

    private static CodeBlock lines(Stream<CodeBlock> arguments) {
        return arguments.collect(CodeBlock.joining(",\n", "\n", ""));
    }

    private static MethodSpec.Builder overriding(
            String name, TypeName result, TypeName parameter, String parameterName) {
        return MethodSpec.methodBuilder(name)
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .returns(result)
                .addParameter(parameter, parameterName);
    }
}
