package dev.stepwise.annotations.processor;

import com.palantir.javapoet.TypeName;
import dev.stepwise.annotations.Table;
import java.util.List;
import java.util.Optional;
import javax.lang.model.element.TypeElement;

/** An annotated class, as far as generation needs it. {@code table} is empty unless it is a {@code @Table}. */
record RowClass(
        TypeElement element, Optional<Table> table, List<Property> properties, Optional<ImmutablesStyle> immutables) {

    /** One field. {@code wrapped} says that its Java type is an {@code Optional}. */
    record Property(
            String name,
            String accessor,
            String column,
            ColumnType type,
            TypeName javaType,
            boolean nullable,
            boolean wrapped,
            boolean partitioned,
            boolean skewed) {}

    Names names() {
        return Names.of(element);
    }

    /** Of the field that has this accessor, or -1. */
    int position(String accessor) {
        return properties.stream().map(Property::accessor).toList().indexOf(accessor);
    }
}
