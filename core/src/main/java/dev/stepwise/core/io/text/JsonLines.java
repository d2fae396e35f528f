package dev.stepwise.core.io.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Suppliers;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.ColumnNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** Reads each line as an object. Spark's reader matches names exactly, and does not say which value it could not read. */
record JsonLines(List<Field> fields) implements LineParser {
    private static final ObjectReader JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build()
            .reader();

    private static final Cells NUMBERS = Cells.ofMachineText();
    private static final Cells TEXT = new Cells(CsvOptions.DEFAULT, ',');

    @Override
    public BiFunction<String, Row, Optional<Line>> start() {
        return (file, row) -> Optional.of(new String(row.<byte[]>getAs(0), StandardCharsets.UTF_8))
                .filter(text -> !text.isBlank())
                .map(text -> new JsonLine(fields, text, Suppliers.memoize(() -> parse(text, row.getAs(0)))::get));
    }

    private record JsonLine(List<Field> fields, String text, Supplier<JsonNode> object) implements Line {
        @Override
        public void checkShape() {
            if (!object.get().isObject()) {
                throw new IllegalArgumentException(
                        "the line '" + Cells.brief(text) + "' is no JSON object; each line must hold one");
            }
        }

        @Override
        public @Nullable Object value(int column) {
            return field(object.get(), fields.get(column));
        }
    }

    private static JsonNode parse(String text, byte[] bytes) {
        if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(text.getBytes(StandardCharsets.UTF_8), bytes)) {
            throw new IllegalArgumentException(
                    "the line '" + Cells.brief(text) + "' is not in UTF-8, the encoding of JSON Lines");
        }
        try (JsonParser parser = new JsonParserDelegate(JSON.createParser(text)) {
            /** Jackson reads such a number as a double, and any other as a decimal, which has no negative zero. */
            @Override
            public boolean isNaN() throws IOException {
                return super.isNaN() || getText().equals("-0.0");
            }
        }) {
            return JSON.readTree(parser);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "the line '" + Cells.brief(text) + "' is no JSON object ("
                            + e.getOriginalMessage()
                                    .replaceFirst("(?s)[:(].*", "")
                                    .strip() + "); each line must hold a whole one",
                    e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable Object field(JsonNode object, Field field) {
        JsonNode value = object.get(field.column());
        if (value == null) {
            List<JsonNode> alike = object.properties().stream()
                    .filter(property -> ColumnNames.has(List.of(field.column(), field.property()), property.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
            if (alike.size() > 1) {
                throw new IllegalArgumentException("'" + field.column() + "' occurs more than once");
            }
            value = alike.isEmpty() ? null : alike.get(0);
        }
        return value == null ? null : value(value, field.type());
    }

    private static @Nullable Object value(JsonNode value, Type type) {
        if (value.isNull()) {
            return null;
        }
        if (type instanceof Type.Struct struct && value.isObject()) {
            return RowFactory.create(struct.fields().stream()
                    .map(field ->
                            present(field(value, field), field.nullable(), "field '" + field.column() + "'", value))
                    .toArray());
        }
        if (type instanceof Type.ListOf list && value.isArray()) {
            List<@Nullable Object> elements = new ArrayList<>();
            value.forEach(element -> elements.add(
                    present(value(element, list.element()), list.nullableElements(), "an element", value)));
            return elements;
        }
        if (type instanceof Type.MapOf map && value.isObject() && !map.key().isNested()) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            value.properties()
                    .forEach(entry -> entries.put(
                            present(
                                    map.key() == Type.Atom.STRING
                                            ? entry.getKey()
                                            : NUMBERS.read(entry.getKey(), map.key(), convention -> {}),
                                    false,
                                    "a key",
                                    value),
                            present(value(entry.getValue(), map.value()), map.nullableValues(), "an entry", value)));
            return entries;
        }
        if (type.isNested() || value.isContainerNode()) {
            throw new IllegalArgumentException("the value '" + Cells.brief(value.toString()) + "' is no " + type);
        }
        if (type == Type.Atom.STRING) {
            return value.asText();
        }
        return type == Type.Atom.BINARY
                ? Base64.getDecoder().decode(value.asText())
                : (value.isNumber() ? NUMBERS : TEXT).read(value.asText(), type, convention -> {});
    }

    private static @Nullable Object present(@Nullable Object part, boolean nullable, String name, JsonNode whole) {
        if (part == null && !nullable) {
            throw new IllegalArgumentException(
                    name + " of '" + Cells.brief(whole.toString()) + "' has no value, and is not declared @Nullable");
        }
        return part;
    }
}
