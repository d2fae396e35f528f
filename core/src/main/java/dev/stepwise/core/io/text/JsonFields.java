package dev.stepwise.core.io.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.google.common.base.Suppliers;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.schema.ColumnNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Binds the keys of JSON objects to declared fields. A field that is left out is null, unless another key could be meant for it. */
final class JsonFields {
    private static final int KEYS_REMEMBERED = 10_000;
    private static final int SHORTEST_RESEMBLED = 4;
    private static final LevenshteinDistance ONE_EDIT = new LevenshteinDistance(1);

    /**
     * @param field the position of the declared one, or -1
     * @param closeness of several keys for one field, the closest wins
     * @param resembled the nullable fields that an undeclared key could be a misspelling of
     */
    private record Key(String name, int field, int closeness, List<Integer> resembled) {}

    private final List<Field> fields;
    private final String prefix;
    private final JsonValues file;
    private final JsonValues.@Nullable Reader[] readers;
    private final Map<String, Key> keys = new HashMap<>();

    /** Whether an object without any declared key can be a row of nulls, and not just the wrapping of the rows. */
    private final Supplier<Boolean> areRows;

    JsonFields(List<Field> fields, List<Integer> wanted, String prefix, JsonValues file) {
        this.fields = fields;
        this.prefix = prefix;
        this.file = file;
        this.readers = new JsonValues.Reader[fields.size()];
        wanted.forEach(i -> readers[i] = file.of(fields.get(i).type(), path(i)));
        this.areRows = Suppliers.memoize(() -> !prefix.isEmpty()
                || file.stored().isEmpty()
                || !file.mayLack().isEmpty()
                || file.head().get().stream()
                        .filter(JsonValues.Keys::isRow)
                        .anyMatch(row -> row.names().stream().anyMatch(name -> position(name) >= 0)))::get;
    }

    private String path(int field) {
        return prefix + fields.get(field).column();
    }

    /** From the object's start to its end. A fault waits in its field's place, since a closer key may follow. */
    void read(JsonParser parser, @Nullable Object[] values) throws IOException {
        JsonStreamContext object = parser.getParsingContext();
        int[] closest = new int[values.length];
        boolean anyDeclared = false;
        List<Key> undeclared = new ArrayList<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            Key key = keys.get(name);
            key = key == null ? remembered(name) : key;
            parser.nextToken();
            int i = key.field;
            anyDeclared |= i >= 0;
            if (i < 0) {
                undeclared.add(key);
            } else if (key.closeness >= closest[i] && readers[i] != null) {
                values[i] = key.closeness == closest[i]
                        ? new IllegalArgumentException("the key of column '" + path(i) + "' occurs more than once")
                        : valueOrFault(readers[i], parser);
                closest[i] = key.closeness;
            }
            while (parser.getParsingContext() != object) {
                parser.nextToken();
            }
        }
        for (Object value : values) {
            if (value instanceof IllegalArgumentException fault) {
                throw fault;
            }
        }
        if (!anyDeclared && !undeclared.isEmpty() && !areRows.get()) {
            String column = file.stored().get(0);
            throw new IllegalArgumentException(
                    "no key names the column '" + column + "' or any other, and the first is '"
                            + Cells.brief(undeclared.get(0).name)
                            + "'; if the rows lie under that key, declare it as a list of them, or else read nulls with mayLack(\""
                            + column + "\")");
        }
        undeclared.forEach(key -> checkUndeclared(key, closest));
    }

    private static @Nullable Object valueOrFault(JsonValues.Reader reader, JsonParser parser) throws IOException {
        try {
            return reader.read(parser);
        } catch (IllegalArgumentException fault) {
            return fault;
        }
    }

    private void checkUndeclared(Key key, int[] closest) {
        for (int i : key.resembled) {
            if (closest[i] == 0) {
                throw new IllegalArgumentException("column '" + path(i) + "' is missing, but the key '"
                        + Cells.brief(key.name) + "' is like it; if that is another column, read nulls with mayLack(\""
                        + path(i) + "\")");
            }
        }
    }

    private Key remembered(String name) {
        if (keys.size() > KEYS_REMEMBERED) {
            keys.clear();
        }
        int field = position(name);
        String column = field < 0 ? "" : fields.get(field).column();
        List<Integer> resembled = IntStream.range(0, field < 0 ? fields.size() : 0)
                .filter(i -> readers[i] != null && couldBe(ColumnNames.normal(name), i))
                .boxed()
                .toList();
        Key key = new Key(name, field, name.equals(column) ? 3 : ColumnNames.same(name, column) ? 2 : 1, resembled);
        keys.put(name, key);
        return key;
    }

    private int position(String key) {
        return ColumnNames.find(key, fields.stream().map(Field::column).toList())
                .orElseGet(() -> ColumnNames.find(
                                key, fields.stream().map(Field::property).toList())
                        .orElse(-1));
    }

    /** A key that stands beside a field in the file's head is not that field. */
    private boolean couldBe(String key, int field) {
        String name = ColumnNames.normal(fields.get(field).column());
        int shorter = Math.min(key.length(), name.length());
        boolean near = Decoding.hasFailed(key)
                || (shorter >= SHORTEST_RESEMBLED && (key.contains(name) || name.contains(key)))
                || (shorter >= SHORTEST_RESEMBLED - 1
                        && (ONE_EDIT.apply(key, name) >= 0 || haveSameLetters(key, name)));
        return near
                && fields.get(field).nullable()
                && (!prefix.isEmpty() || file.stored().contains(path(field)))
                && !file.mayLack().contains(path(field))
                && file.head().get().stream().noneMatch(seen -> seen.names().containsAll(List.of(key, name)));
    }

    private static boolean haveSameLetters(String a, String b) {
        return a.length() == b.length()
                && Arrays.equals(
                        a.chars().sorted().toArray(), b.chars().sorted().toArray());
    }
}
