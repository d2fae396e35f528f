package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.RowCodec;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Required;
import dev.stepwise.dsl.expr.RowKind;
import dev.stepwise.dsl.expr.Typed;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The shape of a row without a declared class. Such a row is collected as a list of its values. For Stepwise's own use. */
public record TupleShape(Type.Struct row, List<Kind> kinds, BiFunction<Columns, List<Kind>, Object> constructor)
        implements Shape<Object> {
    private static final List<String> NAMES = List.of("first", "second", "third", "fourth", "fifth", "sixth");

    public static Selection of(BiFunction<Columns, List<Kind>, Object> constructor, List<RowKind<?, ?, ?, ?>> values) {
        List<Field> fields = IntStream.range(0, values.size())
                .mapToObj(i -> new Field(
                        NAMES.get(i),
                        NAMES.get(i),
                        values.get(i).expression().type(),
                        !(values.get(i) instanceof Required)))
                .toList();
        return new Selection(
                new TupleShape(
                        new Type.Struct(fields, Codec.INSTANCE),
                        values.stream().map(RowKind::rowKind).toList(),
                        constructor),
                values.stream().map(Typed::expression).toList(),
                List.of());
    }

    /** One value that a lambda sees bare, such as an exploded element. */
    public static TupleShape single(Type type, Function<Expression, Object> present) {
        return new TupleShape(
                new Type.Struct(List.of(new Field("element", "element", type, true)), Codec.INSTANCE),
                List.of(),
                (columns, kinds) -> present.apply(columns.values().get(0)));
    }

    @Override
    public Object present(Columns columns) {
        return constructor.apply(columns, kinds);
    }

    private enum Codec implements RowCodec<List<?>> {
        INSTANCE;

        @Override
        public Class<?> javaClass() {
            return List.class;
        }

        @Override
        public List<?> decode(List<?> values) {
            return Collections.unmodifiableList(values);
        }

        @Override
        public List<?> encode(List<?> row) {
            return row;
        }
    }
}
