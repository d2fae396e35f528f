package dev.stepwise.annotations.processor;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.FieldSpec;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeSpec;
import dev.stepwise.annotations.Table;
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
    TypeSpec.Builder write() {
        Names names = row.names();
        TypeSpec.Builder type = singleton(names)
                .superclass(Api.of(
                        Api.table(row.table().isPresent() ? "TableType" : "RowType"), names.row(), names.columns()))
                .addMethod(MethodSpec.constructorBuilder()
                        .addModifiers(Modifier.PRIVATE)
                        .addStatement("super($T.describe($L))", Api.CODEGEN, lines(description()))
                        .build());
        BuilderWriter builders = new BuilderWriter(row);
        builders.addStages(type);
        builders.addCopy(type);
        return type;
    }

    /** The descriptor's class with its constant. */
    static TypeSpec.Builder singleton(Names names) {
        return TypeSpec.classBuilder(names.descriptor())
                .addJavadoc("Describes {@link $T} to Stepwise.\n", names.row())
                .addModifiers(Modifier.FINAL)
                .addField(FieldSpec.builder(
                                names.descriptor(), names.constant(), Modifier.PUBLIC, Modifier.STATIC, Modifier.FINAL)
                        .initializer("new $T()", names.descriptor())
                        .build());
    }

    private Stream<CodeBlock> description() {
        Names names = row.names();
        String name = row.table()
                .map(Table::name)
                .filter(own -> !own.isEmpty())
                .orElse(Names.snakeCase(names.row().simpleName()));
        return Stream.of(
                CodeBlock.of("$T.class", names.row()),
                CodeBlock.of("$S", name),
                CodeBlock.of(
                        "$T.facts($LL, $L, $L)",
                        Api.CODEGEN,
                        Long.toString(row.table().map(Table::expectedRows).orElse(0L)),
                        columns(RowClass.Property::partitioned),
                        columns(RowClass.Property::skewed)),
                CodeBlock.of(
                        "$T.of($>$L$<)",
                        List.class,
                        lines(row.properties().stream()
                                .map(p -> CodeBlock.of(
                                        "$T.field($S, $S, $L, $L)",
                                        Api.CODEGEN,
                                        p.name(),
                                        p.column(),
                                        p.type().declaration(),
                                        p.nullable())))),
                CodeBlock.of("$T::new", names.columns()),
                CodeBlock.of("$T::new", names.optionalColumns()),
                CodeBlock.of("values -> $>$L$<", construction()),
                CodeBlock.of(
                        "row -> $T.<Object>asList($>$L$<)",
                        Arrays.class,
                        lines(row.properties().stream()
                                .map(p -> CodeBlock.of(
                                        p.wrapped() ? "row.$N().orElse(null)" : "row.$N()", p.accessor())))));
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
        CodeBlock value = CodeBlock.of("values.<$T>get($L)", property.javaType(), index);
        return property.wrapped() ? CodeBlock.of("$T.ofNullable($L)", Optional.class, value) : value;
    }

    private static CodeBlock lines(Stream<CodeBlock> arguments) {
        return arguments.collect(CodeBlock.joining(",\n", "\n", ""));
    }
}
