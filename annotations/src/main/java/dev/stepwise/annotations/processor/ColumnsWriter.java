package dev.stepwise.annotations.processor;

import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeSpec;
import javax.lang.model.element.Modifier;

/** Writes the two classes of a row's columns: as declared, and all nullable. */
final class ColumnsWriter {
    private ColumnsWriter() {}

    static TypeSpec.Builder write(RowClass row, boolean optional) {
        Names names = row.names();
        MethodSpec.Builder constructor = MethodSpec.constructorBuilder()
                .addParameter(Api.table("Columns"), "columns")
                .addStatement("super(columns)");
        TypeSpec.Builder type = TypeSpec.classBuilder(optional ? names.optionalColumns() : names.columns())
                .addJavadoc(
                        optional
                                ? "The columns of {@link $T} where the row may be absent.\n"
                                : "The columns of {@link $T}.\n",
                        names.row())
                .superclass(Api.of(
                        Api.table(optional ? "OptCols" : "RowCols"),
                        names.row(),
                        names.columns(),
                        names.optionalColumns()));
        for (int i = 0; i < row.properties().size(); i++) {
            RowClass.Property property = row.properties().get(i);
            type.addField(
                    property.type().column(optional || property.nullable()),
                    property.name(),
                    Modifier.PUBLIC,
                    Modifier.FINAL);
            constructor.addStatement("this.$N = columns.get($L)", property.name(), i);
        }
        return type.addMethod(constructor.build());
    }
}
