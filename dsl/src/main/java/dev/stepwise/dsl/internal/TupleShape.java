package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Kind;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The shape of a row whose columns take their kinds from their values. */
public record TupleShape(Type.Struct row, List<Kind> kinds, Function<Columns, Object> constructor)
        implements Shape<Object> {
    public static Selection of(
            Function<Columns, Object> constructor, List<String> properties, List<String> columns, List<Cell> cells) {
        List<Field> fields = IntStream.range(0, cells.size())
                .mapToObj(i -> new Field(
                        properties.get(i),
                        columns.get(i),
                        cells.get(i).value().type(),
                        !cells.get(i).required()))
                .toList();
        return new Selection(
                new TupleShape(
                        new Type.Struct(fields, ListCodec.INSTANCE),
                        cells.stream().map(Cell::kind).toList(),
                        constructor),
                cells.stream().map(Cell::value).toList());
    }

    /** One column that a lambda sees bare, such as an exploded element. */
    public static Selection single(String column, Cell cell) {
        return of(columns -> columns.get(0), List.of(column), List.of(column), List.of(cell));
    }

    @Override
    public Object present(Columns columns) {
        return constructor.apply(columns);
    }

    @Override
    public Kind kind(int index, Type type) {
        return kinds.get(index);
    }
}
