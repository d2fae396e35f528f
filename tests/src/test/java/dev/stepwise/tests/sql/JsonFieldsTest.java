package dev.stepwise.tests.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One parse gives what each call of {@code get_json_object} gives. */
@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class JsonFieldsTest {
    private static final List<String> NAMES =
            List.of("\"a\"", "\"b\"", "\"c\"", "'a'", "\"\\u0061\"", "\"é\"", "\"A\"");
    private static final List<String> VALUES = List.of(
            "null",
            "1",
            "-0",
            "1.50",
            "1e400",
            "-0.0",
            "12345678901234567890123",
            "007",
            "true",
            "NaN",
            "\"\"",
            "\"null\"",
            "'x'",
            "\"tab\there\"",
            "\"\\n\\\"\"",
            "\"\\ud83d\"",
            "\"😀\"",
            "\"\\q\"",
            "[]",
            "[1, {\"a\": \"😀\"}, null]");

    private static String text(Random random) {
        String whole = random.nextInt(20) == 0 ? value(random, 1) : object(random, 2);
        int place = whole.offsetByCodePoints(0, random.nextInt(whole.codePointCount(0, whole.length())));
        return switch (random.nextInt(12)) {
            case 0 -> whole.substring(0, place);
            case 1 -> whole.substring(0, place) + ",:{}]\"".charAt(random.nextInt(6)) + whole.substring(place);
            case 2 -> whole + " x";
            case 3 -> null;
            default -> whole;
        };
    }

    private static String object(Random random, int depth) {
        return IntStream.range(0, random.nextInt(6))
                .mapToObj(i -> NAMES.get(random.nextInt(NAMES.size())) + ": " + value(random, depth))
                .collect(joining(", ", "{", "}"));
    }

    private static String value(Random random, int depth) {
        return depth > 0 && random.nextInt(3) == 0
                ? object(random, depth - 1)
                : VALUES.get(random.nextInt(VALUES.size()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a b c é", "a.a a.b b c.a.b", "a a.b b.c b.c.a c"})
    void alsoOfBrokenTextsAndRepeatedNames(String paths, SparkSession spark, Stepwise stepwise, @TempDir Path folder) {
        Random random = new Random(paths.length());
        spark.createDataset(Stream.generate(() -> text(random)).limit(4000).toList(), Encoders.STRING())
                .write()
                .mode("overwrite")
                .parquet(folder.toString());
        spark.read().parquet(folder.toString()).createOrReplaceTempView("texts");
        spark.conf().set(Views.AS_IF_LARGE, 1000);
        String fields = Stream.of(paths.split(" "))
                .map(path -> "hex(get_json_object(value, '$." + path + "'))")
                .collect(joining(", "));

        assertThat(Views.sameAsSpark(
                                spark,
                                stepwise,
                                "SELECT value, get_json_object(value, '$.a[0]'), " + fields + " FROM texts")
                        .explain()
                        .rules())
                .containsExactly("one parse for several fields");
    }
}
