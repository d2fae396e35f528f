package dev.stepwise.core.operator;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.stepwise.core.session.Scala;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Takes several fields from a JSON text in one pass, each exactly as {@code get_json_object} does. What that makes of a broken text depends on the
 * path, so such a text is left to it.
 */
public final class JsonPaths implements Serializable {
    private static final long serialVersionUID = 1;

    /** As Spark's own allows. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS, JsonReadFeature.ALLOW_SINGLE_QUOTES)
            .build();

    private static final CharMatcher SURROGATES = CharMatcher.inRange(Character.MIN_SURROGATE, Character.MAX_SURROGATE);

    /** An object on the way to some fields or, if it has a position, a field. */
    private record Node(int position, HashMap<String, Node> children) implements Serializable {}

    private final ImmutableList<String> paths;
    private final Node root = new Node(-1, new HashMap<>());
    private transient @Nullable List<Expression> oneByOne;

    private JsonPaths(List<String> paths) {
        this.paths = ImmutableList.copyOf(paths);
        for (String path : paths) {
            Node node = root;
            List<String> names = ImmutableList.copyOf(Splitter.on('.').split(path));
            for (String name : names.subList(1, names.size() - 1)) {
                node = node.children().computeIfAbsent(name, any -> new Node(-1, new HashMap<>()));
            }
            node.children().put(names.get(names.size() - 1), new Node(paths.indexOf(path), new HashMap<>()));
        }
    }

    /** The first argument is the text. Each other is a constant path of plain names, and none lies within another. */
    public static Expression of(List<Expression> arguments) {
        JsonPaths fields = new JsonPaths(arguments.stream()
                .skip(1)
                .map(path -> path.eval(null).toString())
                .toList());
        return new Invoke(
                new Literal(fields, new ObjectType(JsonPaths.class)),
                "in",
                new ArrayType(DataTypes.StringType, true),
                Scala.seqOf(arguments.get(0)),
                Scala.seqOf(),
                true,
                false,
                true);
    }

    /** Called by generated code. */
    public ArrayData in(UTF8String text) {
        Object[] values = new Object[paths.size()];
        try (JsonParser parser = JSON.createParser(text.toString())) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                read(parser, root, values);
            }
        } catch (IOException broken) {
            return bySpark(text);
        }
        return new GenericArrayData(values);
    }

    /** Of a name that is repeated, the first value counts that is not null. */
    private static void read(JsonParser parser, Node object, Object[] values) throws IOException {
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            Node node = object.children().get(parser.currentName());
            JsonToken value = parser.nextToken();
            if (node != null
                    && node.position() >= 0
                    && values[node.position()] == null
                    && value != JsonToken.VALUE_NULL) {
                values[node.position()] = text(parser);
            } else if (node != null && node.position() < 0 && value == JsonToken.START_OBJECT) {
                read(parser, node, values);
            } else {
                parser.skipChildren();
            }
        }
    }

    /** Spark has Jackson write a value again, which spells numbers its own way and refuses half a surrogate pair. */
    private static UTF8String text(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        String written = parser.getText();
        if (token == JsonToken.VALUE_STRING
                ? !SURROGATES.matchesAnyOf(written)
                : token.isBoolean() || (token == JsonToken.VALUE_NUMBER_INT && !written.equals("-0"))) {
            return UTF8String.fromString(written);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator generator = JSON.createGenerator(bytes)) {
            if (token == JsonToken.VALUE_STRING) {
                generator.writeRaw(written.toCharArray(), 0, written.length());
            } else {
                generator.copyCurrentStructure(parser);
            }
        }
        return UTF8String.fromBytes(bytes.toByteArray());
    }

    /** Spark's expressions keep state between their calls. */
    private synchronized ArrayData bySpark(UTF8String text) {
        if (oneByOne == null) {
            oneByOne = paths.stream()
                    .<Expression>map(path -> new GetJsonObject(
                            new BoundReference(0, DataTypes.StringType, false),
                            new Literal(UTF8String.fromString(path), DataTypes.StringType)))
                    .toList();
        }
        InternalRow row = new GenericInternalRow(new Object[] {text});
        return new GenericArrayData(
                oneByOne.stream().map(field -> field.eval(row)).toArray());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonPaths fields && paths.equals(fields.paths);
    }

    @Override
    public int hashCode() {
        return paths.hashCode();
    }

    @Override
    public String toString() {
        return "fields" + paths;
    }
}
