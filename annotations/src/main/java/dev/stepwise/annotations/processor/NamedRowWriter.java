package dev.stepwise.annotations.processor;

import com.google.common.base.CaseFormat;
import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import com.palantir.javapoet.TypeVariableName;
import dev.stepwise.annotations.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;

/** Writes the descriptor and the columns of a {@link Columns} enum. Each column's class, and its nullable twin, is a type parameter. */
record NamedRowWriter(Names names, List<String> fields) {
    static NamedRowWriter of(TypeElement type) throws Mistake {
        if (type.getKind() != ElementKind.ENUM || RowClassReader.isHidden(type)) {
            throw new Mistake(type, "@Columns goes on an enum that is not private, whose constants are the names");
        }
        List<String> fields = new ArrayList<>();
        for (Element constant : type.getEnclosedElements()) {
            if (constant.getKind() == ElementKind.ENUM_CONSTANT) {
                String name = constant.getSimpleName().toString();
                String field = name.equals(name.toUpperCase(Locale.ROOT))
                        ? CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name)
                        : name;
                if (!SourceVersion.isName(field)
                        || fields.stream().map(Names::snakeCase).anyMatch(Names.snakeCase(field)::equals)) {
                    throw new Mistake(
                            constant, "'" + field + "' is a keyword or the name of an earlier column; choose another");
                }
                fields.add(field);
            }
        }
        if (fields.isEmpty()) {
            throw new Mistake(type, "a row needs at least one column");
        }
        return new NamedRowWriter(Names.of(type), List.copyOf(fields));
    }

    TypeSpec.Builder descriptor() {
        TypeVariableName family = TypeVariableName.get("F");
        MethodSpec.Builder row = MethodSpec.methodBuilder("row")
                .addJavadoc("A row of query output, with a value for each name.\n")
                .addModifiers(Modifier.PUBLIC)
                .addTypeVariable(family)
                .addTypeVariables(variables("C", "N"))
                .returns(Api.of(Api.table("Complete"), columnsOf("C", "N"), family))
                .addStatement(
                        "return $T.row($T::new,$W$L,$W$L,$W$L)",
                        Api.CODEGEN,
                        names.columns(),
                        quoted(fields.stream()),
                        quoted(fields.stream().map(Names::snakeCase)),
                        String.join(", ", fields));
        for (int i = 0; i < fields.size(); i++) {
            row.addParameter(
                    Api.of(
                            Api.expr("Selectable"),
                            Api.phaseOf(family),
                            Api.is(variable("C", i)),
                            Api.is(variable("N", i))),
                    fields.get(i));
        }
        ClassName mistake = Api.function("WrongValueCountOrMissingKey");
        return DescriptorWriter.singleton(names)
                .addMethod(MethodSpec.constructorBuilder()
                        .addModifiers(Modifier.PRIVATE)
                        .build())
                .addMethod(row.build())
                .addMethod(MethodSpec.methodBuilder("row")
                        .addJavadoc("Only a mistake gets here, which javac then reports in a few lines.\n")
                        .addModifiers(Modifier.PUBLIC)
                        .addParameter(Object[].class, "mistaken")
                        .varargs()
                        .returns(mistake)
                        .addStatement("return new $T()", mistake)
                        .build());
    }

    TypeSpec.Builder columns() {
        MethodSpec.Builder constructor = MethodSpec.constructorBuilder()
                .addParameter(Api.VALUES, "columns")
                .addStatement("super(columns)");
        TypeSpec.Builder type = TypeSpec.classBuilder(names.columns())
                .addJavadoc("The columns of {@link $T}.\n", names.row())
                .addModifiers(Modifier.FINAL)
                .addTypeVariables(variables("C", "N"))
                .superclass(Api.COLUMNS_BASE)
                .addSuperinterface(Api.of(
                        Api.table("RowCols"),
                        Api.of(ClassName.get(List.class), ClassName.get(Object.class)),
                        columnsOf("C", "N"),
                        columnsOf("N", "N")));
        for (int i = 0; i < fields.size(); i++) {
            type.addField(variable("C", i), fields.get(i), Modifier.PUBLIC, Modifier.FINAL);
            constructor.addStatement("this.$N = columns.get($L)", fields.get(i), i);
        }
        return type.addMethod(constructor.build());
    }

    private TypeName columnsOf(String own, String nullable) {
        return Api.of(names.columns(), variables(own, nullable).toArray(TypeName[]::new));
    }

    private List<TypeVariableName> variables(String... prefixes) {
        return Stream.of(prefixes)
                .flatMap(prefix -> IntStream.range(0, fields.size()).mapToObj(i -> variable(prefix, i)))
                .toList();
    }

    private static TypeVariableName variable(String prefix, int index) {
        return TypeVariableName.get(prefix + (index + 1));
    }

    private static CodeBlock quoted(Stream<String> texts) {
        return CodeBlock.of(
                "$T.of($L)",
                List.class,
                texts.map(text -> CodeBlock.of("$S", text)).collect(CodeBlock.joining(", ")));
    }
}
