package dev.stepwise.core.schema;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CaseFormat;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import javax.lang.model.SourceVersion;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Writes the Java records that bind to a Spark schema. */
public final class RecordText {
    /** A record cannot have components of these names. */
    private static final Set<String> RESERVED =
            Set.of("clone", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait");

    /** What the JVM allows a constructor, in which a long or a double counts twice. */
    private static final int MOST_COMPONENTS = 254;

    private final List<String> nested = new ArrayList<>();
    private final Set<String> classes = new HashSet<>();

    private RecordText() {}

    /** The table's record, then one for each struct in it. */
    public static String of(String name, StructType schema) {
        checkArgument(
                SourceVersion.isIdentifier(name) && !SourceVersion.isKeyword(name),
                "'" + name + "' is no Java class name");
        RecordText text = new RecordText();
        text.classes.add(name);
        String table = text.declaration("@Table", name, schema);
        return String.join("\n", Plans.concat(List.of(table), text.nested));
    }

    private String declaration(String annotation, String name, StructType schema) {
        Set<String> taken = new HashSet<>(RESERVED);
        List<String> components = new ArrayList<>();
        StringBuilder notes = new StringBuilder();
        int room = MOST_COMPONENTS;
        for (StructField field : schema.fields()) {
            String column = '"' + StringEscapeUtils.escapeJava(field.name()) + '"';
            String property = unique(camelCase(field.name()), taken);
            Optional<String> type = javaType(field.dataType(), property, !field.nullable());
            room -= type.filter(Set.of("long", "double")::contains).isPresent() ? 2 : 1;
            if (type.isEmpty() || room < 0) {
                notes.append("// Left out: ")
                        .append(column)
                        .append(type.isEmpty() ? ", whose type is not supported\n" : ", past Java's limit\n");
                continue;
            }
            boolean byDefault = field.name().matches("[a-zA-Z]+(_[a-zA-Z]{2,})*")
                    && CaseFormat.LOWER_CAMEL
                            .to(CaseFormat.LOWER_UNDERSCORE, property)
                            .equalsIgnoreCase(field.name());
            components.add("        " + (byDefault ? "" : "@Col(" + column + ") ") + digits(field.dataType())
                    + (field.nullable() ? "@Nullable " : "") + type.get() + " " + property);
        }
        return notes + annotation + "\nrecord " + name + "(\n" + String.join(",\n", components) + ") {}\n";
    }

    private static String digits(DataType type) {
        return type instanceof DecimalType decimal
                ? "@Digits(precision = " + decimal.precision() + ", scale = " + decimal.scale() + ") "
                : type instanceof ArrayType array
                        ? digits(array.elementType())
                        : type instanceof MapType map ? digits(map.valueType()) : "";
    }

    private Optional<String> javaType(DataType type, String property, boolean primitive) {
        if (type instanceof StructType struct) {
            String name = unique(StringUtils.capitalize(property) + "Value", classes);
            nested.add(declaration("@Result", name, struct));
            return Optional.of(name);
        }
        if (type instanceof ArrayType array) {
            return element(array.elementType(), array.containsNull(), property).map(element -> "List<" + element + ">");
        }
        if (type instanceof MapType map) {
            return element(map.keyType(), false, property + "Key")
                    .flatMap(key -> element(map.valueType(), map.valueContainsNull(), property)
                            .map(value -> "Map<" + key + ", " + value + ">"));
        }
        if (type instanceof StoredType stored) {
            return stored.kind() == StoredType.Kind.NULLS
                    ? Optional.of("String")
                    : StoredValues.types(stored).stream()
                            .findFirst()
                            .map(first -> first instanceof Type.Atom atom ? name(atom, primitive) : "UUID");
        }
        return SparkTypes.flat(type).map(flat -> flat instanceof Type.Atom atom ? name(atom, primitive) : "BigDecimal");
    }

    private Optional<String> element(DataType type, boolean nullable, String property) {
        return javaType(type, property, false)
                .map(name -> !nullable ? name : name.equals("byte[]") ? "byte @Nullable []" : "@Nullable " + name);
    }

    private static String name(Type.Atom atom, boolean primitive) {
        return switch (atom) {
            case BOOLEAN, BYTE, SHORT, LONG, FLOAT, DOUBLE ->
                primitive ? atom.toString() : StringUtils.capitalize(atom.toString());
            case INT -> primitive ? "int" : "Integer";
            case STRING, NULL -> "String";
            case BINARY -> "byte[]";
            case DATE -> "LocalDate";
            case DATE_TIME -> "LocalDateTime";
            case INSTANT -> "Instant";
        };
    }

    private static String camelCase(String column) {
        String words = StringUtils.stripAccents(column)
                .replaceAll("(?<=[a-z])(?=[A-Z])", "_")
                .replaceAll("[^A-Za-z0-9]+", "_");
        String name = CaseFormat.LOWER_UNDERSCORE.to(
                CaseFormat.LOWER_CAMEL, StringUtils.strip(words, "_").toLowerCase(Locale.ROOT));
        return SourceVersion.isName(name) ? name : "column" + StringUtils.capitalize(name);
    }

    private static String unique(String name, Set<String> taken) {
        String free = name;
        for (int i = 2; !taken.add(free); i++) {
            free = name + i;
        }
        return free;
    }
}
