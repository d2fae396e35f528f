package dev.stepwise.annotations.processor;

import com.palantir.javapoet.ArrayTypeName;
import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import com.palantir.javapoet.TypeVariableName;
import com.palantir.javapoet.WildcardTypeName;
import javax.lang.model.element.Modifier;

/** Adds the two ways of building a row as query output to its descriptor: field by field, and by copying. */
record BuilderWriter(RowClass row) {
    private static final TypeVariableName FAMILY = TypeVariableName.get("F");
    private static final ClassName SELECTION = Api.table("Selection");

    /** Each field has a stage that offers only its setter, so a missing field does not compile. */
    void addStages(TypeSpec.Builder descriptor) {
        descriptor.addMethod(stageSetter(0, "nothingSet()")
                .addTypeVariable(FAMILY)
                .addJavadoc("Starts a row of query output. Its fields are set in their order.\n")
                .build());
        for (int i = 1; i < row.properties().size(); i++) {
            descriptor.addType(TypeSpec.classBuilder(stage(i))
                    .addJavadoc(
                            "A row whose next field is {@code $L}.\n",
                            row.properties().get(i).name())
                    .addModifiers(Modifier.PUBLIC, Modifier.STATIC, Modifier.FINAL)
                    .addTypeVariable(FAMILY)
                    .addField(SELECTION, "set", Modifier.PRIVATE, Modifier.FINAL)
                    .addMethod(MethodSpec.constructorBuilder()
                            .addModifiers(Modifier.PRIVATE)
                            .addParameter(SELECTION, "set")
                            .addStatement("this.set = set")
                            .build())
                    .addMethod(stageSetter(i, "set").build())
                    .build());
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
                        .addParameter(Api.table("Copy", "State"), "state")
                        .addStatement("super(state)")
                        .build());
        for (int i = 0; i < row.properties().size(); i++) {
            type.addMethod(setter(i, Api.SELECT)
                    .returns(copy)
                    .addStatement("return new $T(state.with($L, $L))", copy, i, expression(i))
                    .build());
        }
        TypeName any = WildcardTypeName.subtypeOf(Object.class);
        descriptor
                .addType(type.build())
                .addMethod(MethodSpec.methodBuilder("copyOf")
                        .addJavadoc(
                                "Starts a row of query output that takes each field from the field of that name in these rows.\n")
                        .addModifiers(Modifier.PUBLIC)
                        .addParameter(ArrayTypeName.of(Api.of(Api.table("Cols"), any, any)), "rows")
                        .varargs()
                        .returns(copy)
                        .addStatement("return new $T(copying(rows))", copy)
                        .build());
    }

    private MethodSpec.Builder stageSetter(int index, String soFar) {
        boolean last = index == row.properties().size() - 1;
        ClassName next = last ? Api.table("Complete") : stage(index + 1);
        return setter(index, FAMILY)
                .returns(last ? Api.of(next, row.names().columns(), FAMILY) : Api.of(next, FAMILY))
                .addStatement("return new $T<>($L.and($L))", next, soFar, expression(index));
    }

    private MethodSpec.Builder setter(int index, TypeName family) {
        RowClass.Property property = row.properties().get(index);
        TypeName parameter = property.type().isRecord()
                ? Api.of(
                        Api.table(property.nullable() ? "MaybeRow" : "Projection"),
                        property.type().required(),
                        family)
                : Api.of(
                        Api.expr(property.nullable() ? "Expr" : "Required"),
                        property.type().value(),
                        WildcardTypeName.subtypeOf(Api.of(Api.IN, family)));
        return MethodSpec.methodBuilder(property.name())
                .addModifiers(Modifier.PUBLIC)
                .addParameter(parameter, "value");
    }

    private String expression(int index) {
        return row.properties().get(index).type().isRecord() ? "value.struct()" : "value.expression()";
    }

    private ClassName stage(int index) {
        String name = row.properties().get(index).name();
        return row.names()
                .descriptor()
                .nestedClass("Needs" + Character.toUpperCase(name.charAt(0)) + name.substring(1));
    }
}
