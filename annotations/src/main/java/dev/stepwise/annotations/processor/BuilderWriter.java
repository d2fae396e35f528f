package dev.stepwise.annotations.processor;

import com.palantir.javapoet.ArrayTypeName;
import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import com.palantir.javapoet.TypeVariableName;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;

/** Adds the two ways of building a row as query output to its descriptor: field by field, and by copying. */
record BuilderWriter(RowClass row) {
    private static final TypeVariableName FAMILY = TypeVariableName.get("F");
    private static final ClassName DRAFT = Api.CODEGEN.nestedClass("Draft");

    /** A plain value does not show the kind of step. Each field for which that may stay open takes a further class. */
    private static final int MOST_LEADING_LITERALS = 4;

    /** A first field of such a name takes no plain value, since that setter would hide the table's own method. */
    private static final Set<String> BINDINGS = Set.of("parquet", "orc", "json", "csv", "catalog");

    /** Each field has a stage that offers only its setters, so a missing field does not compile. */
    void addStages(TypeSpec.Builder descriptor) {
        openSetters(0, CodeBlock.of("$T.draft(this)", Api.CODEGEN))
                .forEach(setter -> descriptor.addMethod(
                        setter.addJavadoc("Starts a row of query output. Its fields are set in their order.\n")
                                .build()));
        for (int i = 1; i < row.properties().size(); i++) {
            CodeBlock set = CodeBlock.of("set");
            TypeSpec.Builder stage = stageClass(i, "Needs").addTypeVariable(FAMILY);
            for (TypeName parameter : parameters(i, FAMILY)) {
                stage.addMethod(stageSetter(i, parameter, set).build());
            }
            descriptor.addType(stage.build());
            if (isOpen(i)) {
                TypeSpec.Builder open = stageClass(i, "Awaits");
                openSetters(i, set).forEach(setter -> open.addMethod(setter.build()));
                descriptor.addType(open.build());
            }
        }
    }

    void addCopy(TypeSpec.Builder descriptor) {
        ClassName copy = row.names().descriptor().nestedClass("Copied");
        TypeSpec.Builder type = TypeSpec.classBuilder(copy)
                .addJavadoc(
                        "A row that is copied by field name, except for the fields that are set here, in any order.\n")
                .addModifiers(Modifier.PUBLIC, Modifier.STATIC, Modifier.FINAL)
                .superclass(Api.of(Api.table("Copy"), row.names().columns()))
                .addMethod(MethodSpec.constructorBuilder()
                        .addModifiers(Modifier.PRIVATE)
                        .addParameter(Api.CODEGEN.nestedClass("Copying"), "fields")
                        .addStatement("super(fields)")
                        .build());
        for (int i = 0; i < row.properties().size(); i++) {
            for (TypeName parameter : parameters(i, Api.SELECT)) {
                type.addMethod(setter(i, parameter)
                        .returns(copy)
                        .addStatement("return new $T($T.set(this, $L, value))", copy, Api.CODEGEN, i)
                        .build());
            }
        }
        descriptor
                .addType(type.build())
                .addMethod(MethodSpec.methodBuilder("copyOf")
                        .addJavadoc(
                                "Starts a row of query output that takes each field from the field of that name in these rows.\n")
                        .addModifiers(Modifier.PUBLIC)
                        .addParameter(ArrayTypeName.of(Api.of(Api.table("Cols"), Api.ANY, Api.ANY)), "rows")
                        .varargs()
                        .returns(copy)
                        .addStatement("return new $T($T.copy(this, rows))", copy, Api.CODEGEN)
                        .build());
    }

    /** Whether the field has a stage for a row whose earlier fields are all plain values. */
    private boolean isOpen(int index) {
        return index < row.properties().size()
                && index <= MOST_LEADING_LITERALS
                && IntStream.range(0, index).allMatch(this::takesOpenLiteral);
    }

    private boolean takesOpenLiteral(int index) {
        RowClass.Property property = row.properties().get(index);
        return property.type().literal().isPresent() && !(index == 0 && BINDINGS.contains(property.name()));
    }

    /** The setters of a row whose kind of step is not yet known. */
    private List<MethodSpec.Builder> openSetters(int index, CodeBlock soFar) {
        List<TypeName> parameters = parameters(index, FAMILY);
        MethodSpec.Builder ofColumn =
                stageSetter(index, parameters.get(0), soFar).addTypeVariable(FAMILY);
        if (!takesOpenLiteral(index)) {
            return List.of(ofColumn);
        }
        ClassName open = isOpen(index + 1) ? stage(index + 1, "Awaits") : null;
        return List.of(
                ofColumn,
                open == null
                        ? stageSetter(index, parameters.get(1), soFar).addTypeVariable(FAMILY)
                        : setter(index, parameters.get(1))
                                .returns(open)
                                .addStatement("return new $T($L.and(value))", open, soFar));
    }

    private TypeSpec.Builder stageClass(int index, String prefix) {
        return TypeSpec.classBuilder(stage(index, prefix))
                .addJavadoc(
                        "A row whose next field is {@code $L}.\n",
                        row.properties().get(index).name())
                .addModifiers(Modifier.PUBLIC, Modifier.STATIC, Modifier.FINAL)
                .addField(DRAFT, "set", Modifier.PRIVATE, Modifier.FINAL)
                .addMethod(MethodSpec.constructorBuilder()
                        .addModifiers(Modifier.PRIVATE)
                        .addParameter(DRAFT, "set")
                        .addStatement("this.set = set")
                        .build());
    }

    private MethodSpec.Builder stageSetter(int index, TypeName parameter, CodeBlock soFar) {
        if (index == row.properties().size() - 1) {
            return setter(index, parameter)
                    .returns(Api.of(Api.table("Complete"), row.names().columns(), FAMILY))
                    .addStatement("return $L.and(value).complete()", soFar);
        }
        ClassName next = stage(index + 1, "Needs");
        return setter(index, parameter)
                .returns(Api.of(next, FAMILY))
                .addStatement("return new $T<>($L.and(value))", next, soFar);
    }

    /** That of a column and, if the field takes one, that of a plain value. */
    private List<TypeName> parameters(int index, TypeName family) {
        RowClass.Property property = row.properties().get(index);
        TypeName column = property.type().isRecord()
                ? Api.of(
                        Api.table(property.nullable() ? "MaybeRow" : "Projection"),
                        property.type().required(),
                        family)
                : Api.of(
                        Api.expr(property.nullable() ? "Expr" : "Required"),
                        property.type().value(),
                        Api.phaseOf(family));
        return Stream.concat(Stream.of(column), property.type().literal().stream())
                .toList();
    }

    private MethodSpec.Builder setter(int index, TypeName parameter) {
        return MethodSpec.methodBuilder(row.properties().get(index).name())
                .addModifiers(Modifier.PUBLIC)
                .addParameter(parameter, "value");
    }

    private ClassName stage(int index, String prefix) {
        String name = row.properties().get(index).name();
        return row.names().descriptor().nestedClass(prefix + Character.toUpperCase(name.charAt(0)) + name.substring(1));
    }
}
