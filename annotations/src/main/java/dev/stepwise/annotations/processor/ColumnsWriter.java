package dev.stepwise.annotations.processor;

import com.palantir.javapoet.FieldSpec;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeSpec;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import javax.lang.model.element.Modifier;

/** Writes the two classes of a row's columns: as declared, and all nullable. */
final class ColumnsWriter {
    private ColumnsWriter() {}

    /** The columns that the row shares with other classes are inherited, unless its own are surer not to be null. */
    static TypeSpec.Builder write(RowClass row, Optional<RowClass> shared, boolean optional) {
        Names names = row.names();
        List<RowClass.Property> common = shared.map(RowClass::properties).orElse(List.of());
        MethodSpec.Builder constructor = MethodSpec.constructorBuilder()
                .addParameter(Api.VALUES, "columns")
                .addStatement(
                        "super(columns$L)",
                        common.stream()
                                .map(column -> ", " + row.position(column.accessor()))
                                .collect(Collectors.joining()));
        TypeSpec.Builder type = declared(names, optional)
                .addModifiers(Modifier.FINAL)
                .superclass(shared.map(base -> base.names().columns(optional)).orElse(Api.COLUMNS_BASE))
                .addSuperinterface(Api.of(
                        Api.table(optional ? "OptCols" : "RowCols"),
                        names.row(),
                        names.columns(),
                        names.optionalColumns()));
        for (int i = 0; i < row.properties().size(); i++) {
            RowClass.Property property = row.properties().get(i);
            FieldSpec field = field(property, optional);
            if (common.stream().noneMatch(column -> field(column, optional).equals(field))) {
                type.addField(field);
                constructor.addStatement("this.$N = columns.get($L)", field, i);
            }
        }
        return type.addMethod(constructor.build());
    }

    static TypeSpec.Builder writeShared(RowClass shared, boolean optional) {
        MethodSpec.Builder constructor = MethodSpec.constructorBuilder()
                .addModifiers(Modifier.PROTECTED)
                .addParameter(Api.VALUES, "columns")
                .addParameter(int[].class, "positions")
                .varargs()
                .addStatement("super(columns)");
        TypeSpec.Builder type = declared(shared.names(), optional)
                .addModifiers(Modifier.ABSTRACT)
                .superclass(Api.COLUMNS_BASE);
        for (int i = 0; i < shared.properties().size(); i++) {
            RowClass.Property property = shared.properties().get(i);
            type.addField(field(property, optional));
            constructor.addStatement(
                    "this.$N = columns.get(positions[$L], $L)", property.name(), i, property.nullable());
        }
        return type.addMethod(constructor.build());
    }

    private static TypeSpec.Builder declared(Names names, boolean optional) {
        return TypeSpec.classBuilder(names.columns(optional))
                .addJavadoc(
                        optional
                                ? "The columns of {@link $T} where the row may be absent.\n"
                                : "The columns of {@link $T}.\n",
                        names.row());
    }

    private static FieldSpec field(RowClass.Property property, boolean optional) {
        return FieldSpec.builder(
                        property.type().column(optional || property.nullable()),
                        property.name(),
                        Modifier.PUBLIC,
                        Modifier.FINAL)
                .build();
    }
}
