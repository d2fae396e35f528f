package dev.stepwise.dsl.internal;

import dev.stepwise.core.io.Input;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.RowCodec;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.Optional;

/** The content of a row class's descriptor. It is also the class's codec, and so travels to executors. */
public final class Definition implements Shape<Object>, RowCodec<Object>, Origin.Giver, Codegen.Description {
    private final Class<?> javaClass;
    private final List<Field> fields;
    private final Codegen.Maker<Codegen.Values> columns;
    private final Codegen.Maker<Codegen.Values> optionalColumns;
    private final Codegen.Maker<Codegen.Fields> decoder;
    private final Codegen.Taker<Object> encoder;
    private final String name;
    private final TableSpec.Facts facts;

    Definition(
            Class<?> javaClass,
            String name,
            TableSpec.Facts facts,
            List<Field> fields,
            Codegen.Maker<Codegen.Values> columns,
            Codegen.Maker<Codegen.Values> optionalColumns,
            Codegen.Maker<Codegen.Fields> decoder,
            Codegen.Taker<Object> encoder) {
        this.javaClass = javaClass;
        this.name = name;
        this.facts = facts;
        this.fields = fields;
        this.columns = columns;
        this.optionalColumns = optionalColumns;
        this.decoder = decoder;
        this.encoder = encoder;
    }

    @Override
    public Class<?> javaClass() {
        return javaClass;
    }

    @Override
    public Type.Struct row() {
        return new Type.Struct(fields, this);
    }

    /** With general digits for each decimal that is declared without. */
    public Type.Struct settledRow() {
        return Selection.settled(row());
    }

    @Override
    public Object present(Columns values) {
        return (values.optional() ? optionalColumns : columns).make(values);
    }

    @Override
    public Object decode(List<?> values) {
        return decoder.make(new Codegen.Fields(values));
    }

    @Override
    public List<?> encode(Object row) {
        return encoder.take(row);
    }

    public TableSpec table() {
        return new TableSpec(name, settledRow(), facts);
    }

    public BoundTable bound(Input input) {
        return new BoundTable(table(), input, this);
    }

    @Override
    public Origin origin() {
        return new Origin(Scan.of(table(), Optional.empty(), CallSite.here()), this);
    }
}
