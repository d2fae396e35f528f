package dev.stepwise.annotations.processor;

import com.palantir.javapoet.TypeName;
import dev.stepwise.annotations.Table;
import java.util.List;
import java.util.Optional;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;

/** An annotated class, as far as generation needs it. {@code table} is empty for a {@code @Result}. */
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

    Modifier[] modifiers() {
        return element.getModifiers().contains(Modifier.PUBLIC)
                ? new Modifier[] {Modifier.PUBLIC, Modifier.FINAL}
                : new Modifier[] {Modifier.FINAL};
    }
}
