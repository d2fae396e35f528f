package dev.stepwise.core.tosql;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;

/** Types as a {@code CAST} names them. */
final class TypeNames {
    private TypeNames() {}

    static String of(Type type) {
        if (type instanceof Type.ListOf list) {
            return "ARRAY<" + of(list.element()) + ">";
        }
        if (type instanceof Type.MapOf map) {
            return "MAP<" + of(map.key()) + ", " + of(map.value()) + ">";
        }
        if (type instanceof Type.Struct struct) {
            return struct.fields().stream()
                    .map(field -> Names.quoted(field.column()) + ": " + of(field.type()))
                    .collect(joining(", ", "STRUCT<", ">"));
        }
        // An option of the session says which of the two kinds a plain TIMESTAMP is.
        return type == Type.Atom.INSTANT ? "TIMESTAMP_LTZ" : SparkTypes.of(type).sql();
    }
}
