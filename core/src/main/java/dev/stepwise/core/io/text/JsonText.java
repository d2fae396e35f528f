package dev.stepwise.core.io.text;

import com.fasterxml.jackson.core.JsonParser;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.Type;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the JSON in a column of text, by the rules for JSON files. */
public final class JsonText implements Operator.Lambda.Body {
    private final Type type;
    private final boolean lenient;
    private transient JsonValues.@Nullable Reader reader;

    /** {@code lenient} makes null of a text that does not fit the type. */
    public JsonText(Type type, boolean lenient) {
        this.type = type;
        this.lenient = lenient;
    }

    public boolean isLenient() {
        return lenient;
    }

    /** The reader remembers the keys that it has met, so one thread uses it at a time. */
    @Override
    public synchronized @Nullable Object apply(List<Object> arguments) {
        String text = (String) arguments.get(0);
        if (reader == null) {
            String path = type.toString();
            TextOptions options = ImmutableTextOptions.builder().owner("Json").build();
            reader = new JsonValues(options, List.of(), paths(type, path).collect(Collectors.toSet()), List::of)
                    .of(type, path);
        }
        try (JsonParser parser = JsonRows.JSON.createParser(text)) {
            if (parser.nextToken() == null) {
                return refused("the text is empty");
            }
            Object value = reader.read(parser);
            return parser.nextToken() == null ? value : refused("'" + Cells.brief(text) + "' goes on after its JSON");
        } catch (IOException e) {
            return refused("'" + Cells.brief(text) + "' is no JSON");
        } catch (IllegalArgumentException e) {
            // The options of a file, which the rest names, do not exist here.
            return refused(String.valueOf(e.getMessage()).replaceFirst("(;[^;]*|,[^;,]*)\\bJson\\.\\w+\\(.*", ""));
        }
    }

    private @Nullable Object refused(String why) {
        if (lenient) {
            return null;
        }
        throw new QueryException(why + "; parseJsonOrNull gives null instead");
    }

    /** Of all fields, since any nullable one may be left out. */
    private static Stream<String> paths(Type type, String path) {
        if (type instanceof Type.Struct struct) {
            return struct.fields().stream().flatMap(field -> {
                String own = path + "." + field.column();
                return Stream.concat(Stream.of(own), paths(field.type(), own));
            });
        }
        return type instanceof Type.ListOf list
                ? paths(list.element(), path + "[]")
                : type instanceof Type.MapOf map ? paths(map.value(), path + " value") : Stream.empty();
    }
}
