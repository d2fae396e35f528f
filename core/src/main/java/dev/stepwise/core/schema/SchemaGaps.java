package dev.stepwise.core.schema;

import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * The declared columns and nested fields for which Spark gives nulls when it reads a file by a schema that is not the file's own.
 * Each method takes the declared columns with their names in the schema that is read, if they have one.
 */
public final class SchemaGaps {
    /** Compares one struct of the schema that is read with the same of the file. */
    private interface Comparison {
        void of(Field field, Optional<String> name, Level level);
    }

    private record Level(StructType read, StructType stored, List<String> declared, String prefix) {}

    private final List<String> problems = new ArrayList<>();
    private boolean otherTypes;

    private SchemaGaps() {}

    /** For a file of the {@code stored} schema. */
    public static SchemaGaps between(
            StructType read,
            StructType stored,
            Map<Field, Optional<String>> columns,
            Set<String> mayLack,
            boolean caseSensitive) {
        SchemaGaps gaps = new SchemaGaps();
        gaps.fields(
                columns,
                read,
                stored,
                "",
                (field, name, level) -> gaps.missed(field, name, level, mayLack, caseSensitive));
        return gaps;
    }

    /** For a schema that was merged from those of all files, in which each spelling of a name is a column of its own. */
    public static List<String> spellings(StructType merged, Map<Field, Optional<String>> columns, Set<String> mayLack) {
        SchemaGaps gaps = new SchemaGaps();
        gaps.fields(columns, merged, merged, "", (field, name, level) -> gaps.respelled(field, name, level, mayLack));
        return gaps.problems;
    }

    /** Each declared column with its name in the schema, if it has one. */
    public static Map<Field, Optional<String>> namesIn(StructType schema, List<Field> fields) {
        List<String> names = List.of(schema.fieldNames());
        List<String> declared = fields.stream().map(Field::column).toList();
        Map<Field, Optional<String>> columns = new LinkedHashMap<>();
        for (Field field : fields) {
            columns.put(
                    field,
                    ColumnNames.find(field.column(), names, declared).stream()
                            .mapToObj(names::get)
                            .findFirst());
        }
        return columns;
    }

    public List<String> problems() {
        return List.copyOf(problems);
    }

    /** Whether the file stores a declared column as a type that the schema's does not hold. Spark fails on that. */
    public boolean hasOtherTypes() {
        return otherTypes;
    }

    private void fields(
            Map<Field, Optional<String>> columns,
            StructType read,
            StructType stored,
            String prefix,
            Comparison comparison) {
        List<String> names = List.of(stored.fieldNames());
        Level level = new Level(
                read, stored, columns.keySet().stream().map(Field::column).toList(), prefix);
        columns.forEach((field, name) -> {
            comparison.of(field, name, level);
            name.filter(own -> read.getFieldIndex(own).isDefined())
                    .ifPresent(own -> ColumnNames.findSame(own, names)
                            .ifPresent(i -> types(
                                    field.type(),
                                    read.apply(own).dataType(),
                                    stored.fields()[i].dataType(),
                                    prefix + field.column(),
                                    comparison)));
        });
    }

    private void types(Type declared, DataType read, DataType stored, String path, Comparison comparison) {
        if (declared instanceof Type.Struct struct && read instanceof StructType a && stored instanceof StructType b) {
            fields(namesIn(a, struct.fields()), a, b, path + ".", comparison);
        } else if (declared instanceof Type.ListOf list
                && read instanceof ArrayType a
                && stored instanceof ArrayType b) {
            types(list.element(), a.elementType(), b.elementType(), path + "[]", comparison);
        } else if (declared instanceof Type.MapOf map && read instanceof MapType a && stored instanceof MapType b) {
            types(map.key(), a.keyType(), b.keyType(), path + " key", comparison);
            types(map.value(), a.valueType(), b.valueType(), path + " value", comparison);
        } else {
            otherTypes |= !SparkTypes.flat(read)
                    .flatMap(wide -> SparkTypes.flat(stored).map(narrow -> NumberTypes.holds(wide, narrow)))
                    .orElse(false);
        }
    }

    private void missed(Field field, Optional<String> name, Level level, Set<String> mayLack, boolean caseSensitive) {
        List<String> stored = List.of(level.stored().fieldNames());
        if (name.filter(own -> stored.stream().anyMatch(caseSensitive ? own::equals : own::equalsIgnoreCase))
                .isPresent()) {
            return;
        }
        String path = level.prefix() + field.column();
        String wanted = name.orElse(field.column());
        if (!ColumnNames.isAbsent(wanted, stored, others(level, field))) {
            OptionalInt position = ColumnNames.find(wanted, stored);
            problems.add("column '" + path + "' is in this file"
                    + (position.isPresent() ? " as '" + stored.get(position.getAsInt()) + "'" : "")
                    + ", but Spark would give nulls, since the schema that it reads by "
                    + name.map(own -> "has '" + own + "'").orElse("lacks it"));
        } else if (name.isPresent() && field.nullable() && !mayLack.contains(path)) {
            List<String> read = List.of(level.read().fieldNames());
            List<String> unknown = stored.stream()
                    .filter(other -> !other.isBlank() && !ColumnNames.has(read, other))
                    .toList();
            if (!unknown.isEmpty()) {
                problems.add(ColumnNames.missing(field, unknown, path, problems));
            }
        }
    }

    private void respelled(Field field, Optional<String> name, Level level, Set<String> mayLack) {
        String path = level.prefix() + field.column();
        if (name.isPresent() && field.nullable() && !mayLack.contains(path)) {
            Stream.of(level.read().fieldNames())
                    .filter(other -> ColumnNames.alike(other, name.get())
                            && !other.equals(name.get())
                            && !ColumnNames.hasSame(others(level, field), other))
                    .forEach(other -> problems.add("column '" + path + "' is spelled both '" + name.get() + "' and '"
                            + other
                            + "', and only the first would be read; if they are different columns, say mayLack(\""
                            + path + "\")"));
        }
    }

    private static List<String> others(Level level, Field field) {
        return level.declared().stream()
                .filter(other -> !other.equals(field.column()))
                .toList();
    }
}
