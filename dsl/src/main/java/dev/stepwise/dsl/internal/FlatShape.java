package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Several rows side by side. A result has all of their columns, and a lambda sees an object that holds each row. */
public record FlatShape(Type.Struct row, List<Part> parts, BiFunction<Columns, List<Object>, Object> constructor)
        implements Shape<Object> {
    /** {@code optional} says that the row may be absent. */
    public record Part(Shape<?> shape, boolean optional) {}

    public static FlatShape of(List<Part> parts, BiFunction<Columns, List<Object>, Object> constructor) {
        List<Field> fields = parts.stream()
                .flatMap(part -> part.shape().row().fields().stream()
                        .map(field -> new Field(
                                field.property(), field.column(), field.type(), field.nullable() || part.optional())))
                .toList();
        return new FlatShape(new Type.Struct(fields, ListCodec.INSTANCE), parts, constructor);
    }

    @Override
    public Object present(Columns columns) {
        List<Object> rows = new ArrayList<>();
        int start = 0;
        for (Part part : parts) {
            int end = start + part.shape().row().fields().size();
            rows.add(part.shape()
                    .present(new Columns(
                            part.shape(),
                            columns.values().subList(start, end),
                            part.optional() || columns.optional())));
            start = end;
        }
        return constructor.apply(columns, rows);
    }
}
