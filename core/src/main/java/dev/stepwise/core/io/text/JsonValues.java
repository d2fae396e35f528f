package dev.stepwise.core.io.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes the readers of one file's JSON values. Spark's own matches names exactly, and does not say which value it could not read.
 *
 * @param stored the declared columns that are not in the names of folders
 * @param head the objects at the start of the file
 */
record JsonValues(TextOptions options, List<String> stored, Set<String> mayLack, Supplier<List<Keys>> head) {
    /** The normal names in one object. */
    record Keys(Set<String> names, boolean isRow) {}

    /** Reads the value at which the parser stands. */
    interface Reader {
        @Nullable
        Object read(JsonParser parser) throws IOException;
    }

    Reader of(Type type, String path) {
        JsonToken start = type instanceof Type.ListOf ? JsonToken.START_ARRAY : JsonToken.START_OBJECT;
        Reader present = type.isNested() ? nested(type, path) : flat(type, path);
        return parser -> {
            JsonToken token = parser.currentToken();
            if (token != JsonToken.VALUE_NULL && (type.isNested() ? token != start : token.isStructStart())) {
                throw new IllegalArgumentException(
                        "column '" + path + "': the value '" + Cells.brief(JsonRows.copy(parser)) + "' is no " + type);
            }
            return token == JsonToken.VALUE_NULL ? null : present.read(parser);
        };
    }

    private Reader flat(Type type, String path) {
        Cells texts = new Cells(path, type, options, false);
        if (type == Type.Atom.BINARY) {
            return parser -> texts.bytes(parser.getText(), Base64.getDecoder()::decode, "Base64");
        }
        Cells numbers = new Cells(path, type, options.withDecimalPoint(), false);
        return parser -> (parser.currentToken().isNumeric() ? numbers : texts).read(parser.getText());
    }

    private Reader nested(Type type, String path) {
        if (type instanceof Type.Struct struct) {
            List<Field> declared = struct.fields();
            JsonFields fields = new JsonFields(
                    declared, IntStream.range(0, declared.size()).boxed().toList(), path + ".", this);
            return parser -> {
                @Nullable Object[] values = new Object[declared.size()];
                fields.read(parser, values);
                for (int i = 0; i < values.length; i++) {
                    if (values[i] == null && !declared.get(i).nullable()) {
                        throw Cells.missing(
                                path, "the field '" + declared.get(i).column() + "'");
                    }
                }
                return RowFactory.create(values);
            };
        }
        if (type instanceof Type.ListOf list) {
            Reader element = of(list.element(), path + "[]");
            return parser -> {
                List<@Nullable Object> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(present(element.read(parser), list.nullableElements(), path, "an element"));
                }
                return elements;
            };
        }
        Type.MapOf map = (Type.MapOf) type;
        Cells keys =
                new Cells(path + " key", map.key(), options.withDecimalPoint().withNullMarkers(), false);
        Reader value = of(map.value(), path + " value");
        return parser -> {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                Object key = present(map.key().isNested() ? null : keys.read(name), false, path, "a key");
                if (entries.containsKey(key)) {
                    throw new IllegalArgumentException(
                            "column '" + path + "': the key '" + Cells.brief(name) + "' occurs more than once");
                }
                parser.nextToken();
                entries.put(key, present(value.read(parser), map.nullableValues(), path, "an entry"));
            }
            return entries;
        };
    }

    private static @Nullable Object present(@Nullable Object part, boolean nullable, String path, String name) {
        if (part == null && !nullable) {
            throw Cells.missing(path, name);
        }
        return part;
    }
}
