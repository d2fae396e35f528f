package dev.stepwise.annotations.processor;

import com.palantir.javapoet.TypeName;
import dev.stepwise.annotations.Col;
import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Partitioned;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.SharedColumns;
import dev.stepwise.annotations.Skewed;
import dev.stepwise.annotations.Table;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.RecordComponentElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;

/** Reads an annotated class, reporting each mistake on the element that has it. */
record RowClassReader(Elements elements, Consumer<Mistake> mistakes) {

    static boolean isRowClass(Element type) {
        return type.getAnnotation(Table.class) != null || type.getAnnotation(Result.class) != null;
    }

    static boolean isShared(Element type) {
        return type.getAnnotation(SharedColumns.class) != null;
    }

    static boolean isHidden(Element type) {
        return Stream.iterate(type, Objects::nonNull, Element::getEnclosingElement)
                .anyMatch(scope -> scope.getModifiers().contains(Modifier.PRIVATE));
    }

    /** The interface of shared columns that the class implements. One that is mistaken is reported where it is declared. */
    Optional<RowClass> sharedBy(RowClass row) throws Mistake {
        List<TypeElement> shared = row.element().getInterfaces().stream()
                .map(type -> (TypeElement) ((DeclaredType) type).asElement())
                .filter(RowClassReader::isShared)
                .toList();
        if (shared.size() > 1) {
            throw new Mistake(row.element(), "a row class can implement only one @SharedColumns interface");
        }
        Optional<RowClass> base =
                shared.stream().findFirst().flatMap(new RowClassReader(elements, mistake -> {})::read);
        for (RowClass.Property column : base.map(RowClass::properties).orElse(List.of())) {
            int position = row.position(column.accessor());
            if (position < 0 || (row.properties().get(position).nullable() && !column.nullable())) {
                throw new Mistake(
                        row.element(),
                        "'" + column.name() + "' of " + shared.get(0).getSimpleName()
                                + (position < 0
                                        ? " must be a field here, not a computed method"
                                        : " is non-null, so it must be here too"));
            }
        }
        return base;
    }

    /** The accessor of each field. A record's component annotations are on it too, and it has their line. */
    List<ExecutableElement> accessors(TypeElement type) {
        if (isShared(type)) {
            return ElementFilter.methodsIn(elements.getAllMembers(type)).stream()
                    .filter(method -> method.getModifiers().contains(Modifier.ABSTRACT)
                            && method.getParameters().isEmpty())
                    .sorted(Comparator.comparing(
                            method -> method.getSimpleName().toString()))
                    .toList();
        }
        return ImmutablesStyle.of(type)
                .map(style -> style.attributes(elements))
                .orElseGet(() -> type.getRecordComponents().stream()
                        .map(RecordComponentElement::getAccessor)
                        .toList());
    }

    /** Empty if there was a mistake. */
    Optional<RowClass> read(TypeElement type) {
        Optional<String> unusable = unusable(type);
        if (unusable.isPresent()) {
            mistakes.accept(new Mistake(type, unusable.get()));
            return Optional.empty();
        }
        List<ExecutableElement> accessors = accessors(type);
        List<RowClass.Property> properties = new ArrayList<>();
        for (ExecutableElement accessor : accessors) {
            try {
                properties.add(property(type, accessor, properties));
            } catch (Mistake mistake) {
                mistakes.accept(mistake);
            }
        }
        return properties.size() < accessors.size()
                ? Optional.empty()
                : Optional.of(new RowClass(
                        type,
                        Optional.ofNullable(type.getAnnotation(Table.class)),
                        properties,
                        ImmutablesStyle.of(type)));
    }

    private Optional<String> unusable(TypeElement type) {
        Table table = type.getAnnotation(Table.class);
        if (isShared(type) && (type.getKind() != ElementKind.INTERFACE || isRowClass(type))) {
            return Optional.of("@SharedColumns goes on a plain interface, which @Table and @Result classes implement");
        }
        if (!isShared(type)
                && type.getKind() != ElementKind.RECORD
                && ImmutablesStyle.of(type).isEmpty()) {
            return Optional.of("a row class must be a record or a @Value.Immutable type");
        }
        if (table != null && type.getAnnotation(Result.class) != null) {
            return Optional.of("use either @Table or @Result; a table can be query output too");
        }
        if (!type.getTypeParameters().isEmpty()) {
            return Optional.of("a row class cannot have type parameters");
        }
        if (isHidden(type)) {
            return Optional.of(
                    "a row class cannot be private or inside a private class, since generated code must reach it");
        }
        if (table != null && table.expectedRows() < 0) {
            return Optional.of("expectedRows cannot be negative");
        }
        return accessors(type).isEmpty() ? Optional.of("a row class needs at least one field") : Optional.empty();
    }

    private RowClass.Property property(TypeElement owner, ExecutableElement accessor, List<RowClass.Property> earlier)
            throws Mistake {
        String method = accessor.getSimpleName().toString();
        // javac gives a line to a record's field, but none to its implicit accessor or its component.
        Element place = ElementFilter.fieldsIn(owner.getEnclosedElements()).stream()
                .filter(field -> field.getSimpleName().contentEquals(method))
                .<Element>map(field -> field)
                .findFirst()
                .orElse(accessor);
        Element annotated = owner.getRecordComponents().stream()
                .filter(component -> component.getSimpleName().contentEquals(method))
                .<Element>map(component -> component)
                .findFirst()
                .orElse(accessor);
        TypeMirror declared = place instanceof ExecutableElement ? accessor.getReturnType() : place.asType();
        boolean wrapped = ColumnTypes.nameOf(declared).equals(Optional.class.getName())
                && !((DeclaredType) declared).getTypeArguments().isEmpty();
        TypeMirror type = wrapped ? ((DeclaredType) declared).getTypeArguments().get(0) : declared;
        boolean nullable = wrapped
                || ColumnTypes.isNullable(type)
                || Stream.of(place, accessor)
                        .anyMatch(element -> ColumnTypes.hasNullable(element.getAnnotationMirrors()));
        String name = ImmutablesStyle.of(owner)
                .map(style -> style.attributeName(method))
                .orElse(method);
        String column = Optional.ofNullable(annotated.getAnnotation(Col.class))
                .map(Col::value)
                .orElse(Names.snakeCase(name));
        Optional<Digits> digits = Optional.ofNullable(annotated.getAnnotation(Digits.class));

        if (nullable && type.getKind().isPrimitive()) {
            throw new Mistake(place, "a primitive cannot be null; use its boxed type");
        }
        if (column.isBlank()) {
            throw new Mistake(place, "a column's name cannot be blank");
        }
        if (earlier.stream().anyMatch(other -> other.column().equalsIgnoreCase(column))) {
            throw new Mistake(place, "another field is already the column '" + column + "'; rename one with @Col");
        }
        if (digits.isPresent()
                && ColumnTypes.parts(type)
                        .noneMatch(part -> ColumnTypes.nameOf(part).equals(BigDecimal.class.getName()))) {
            throw new Mistake(place, "@Digits applies only to BigDecimal");
        }
        if (contains(type, owner, new HashSet<>())) {
            throw new Mistake(place, "a row class cannot contain itself, since Spark has no recursive types");
        }
        ColumnType columnType = new ColumnTypes(place, digits, owner.getAnnotation(Table.class) != null).of(type);
        return new RowClass.Property(
                name,
                method,
                column,
                columnType,
                TypeName.get(type).box(),
                nullable,
                wrapped,
                annotated.getAnnotation(Partitioned.class) != null,
                annotated.getAnnotation(Skewed.class) != null);
    }

    private boolean contains(TypeMirror type, TypeElement target, Set<Element> seen) {
        return ColumnTypes.parts(type)
                .flatMap(part -> part instanceof DeclaredType declared
                        ? Stream.of((TypeElement) declared.asElement())
                        : Stream.empty())
                .filter(element -> isRowClass(element) && seen.add(element))
                .anyMatch(element -> element.equals(target)
                        || accessors(element).stream()
                                .anyMatch(accessor -> contains(accessor.getReturnType(), target, seen)));
    }
}
