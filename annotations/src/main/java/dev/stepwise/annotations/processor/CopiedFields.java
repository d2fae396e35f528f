package dev.stepwise.annotations.processor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;
import org.jspecify.annotations.Nullable;

/** Compares the classes of a copy's columns with those of the rows that it is made from. */
record CopiedFields(Elements elements, Types types) {
    /** The type argument that a class gives to one of its superclasses; empty if it has no such superclass. */
    Optional<TypeMirror> argumentOf(@Nullable TypeMirror type, String superclass, int position) {
        if (!(type instanceof DeclaredType declared) || type.getKind() != TypeKind.DECLARED) {
            return Optional.empty();
        }
        return ColumnTypes.nameOf(declared).equals(superclass)
                ? declared.getTypeArguments().stream()
                        .skip(position)
                        .findFirst()
                        .map(TypeMirror.class::cast)
                : types.directSupertypes(declared).stream()
                        .findFirst()
                        .flatMap(parent -> argumentOf(parent, superclass, position));
    }

    /** None where the fields of a row are not known to javac. */
    List<String> problems(TypeMirror target, List<TypeMirror> sources, Set<String> set) {
        if (!isKnown(target) || !sources.stream().allMatch(this::isKnown)) {
            return List.of();
        }
        List<Map<String, TypeMirror>> rows = sources.stream().map(this::fields).toList();
        List<String> problems = new ArrayList<>();
        fields(target).forEach((name, type) -> {
            if (!set.contains(name)) {
                problem(
                                type,
                                rows.stream()
                                        .flatMap(row -> Stream.ofNullable(row.get(name)))
                                        .toList())
                        .ifPresent(problem -> problems.add("'" + name + "' " + problem));
            }
        });
        return problems;
    }

    private static Optional<String> problem(TypeMirror wanted, List<TypeMirror> found) {
        if (found.size() != 1) {
            return Optional.of(
                    found.isEmpty() ? "is in none of the copied rows" : "is in more than one of the copied rows");
        }
        String own = simpleName(wanted);
        String other = simpleName(found.get(0));
        // A Val may hold a value of any kind.
        if (other.isEmpty() || (kind(other).equals("Val") && !kind(own).equals("Val"))) {
            return Optional.empty();
        }
        return !kind(own).equals(kind(other))
                ? Optional.of("is " + own + " but would be copied from " + other)
                : Optional.of("is non-null but would be copied from a nullable column")
                        .filter(any -> other.endsWith("Opt") && !own.endsWith("Opt"));
    }

    private static String simpleName(TypeMirror type) {
        return type instanceof DeclaredType declared && type.getKind() == TypeKind.DECLARED
                ? declared.asElement().getSimpleName().toString()
                : "";
    }

    private static String kind(String columnClass) {
        return columnClass.replaceFirst("(Opt|Cols)$", "");
    }

    /** A generated class, as opposed to a shared base or one of the library's that holds whole rows. */
    private boolean isKnown(@Nullable TypeMirror row) {
        return row instanceof DeclaredType declared
                && row.getKind() == TypeKind.DECLARED
                && declared.asElement().getModifiers().contains(Modifier.FINAL)
                && !ColumnTypes.nameOf(row).startsWith(Api.DSL + ".");
    }

    private Map<String, TypeMirror> fields(TypeMirror row) {
        DeclaredType declared = (DeclaredType) row;
        Map<String, TypeMirror> fields = new TreeMap<>();
        for (VariableElement field :
                ElementFilter.fieldsIn(elements.getAllMembers((TypeElement) declared.asElement()))) {
            String name = field.getSimpleName().toString();
            // The class's own field hides a shared one.
            if (field.getModifiers().contains(Modifier.PUBLIC)
                    && (!fields.containsKey(name) || declared.asElement().equals(field.getEnclosingElement()))) {
                fields.put(name, types.asMemberOf(declared, field));
            }
        }
        return fields;
    }
}
