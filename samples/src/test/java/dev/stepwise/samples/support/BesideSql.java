package dev.stepwise.samples.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Compares a typed sample with its SQL. */
public final class BesideSql {
    private BesideSql() {}

    public static List<List<Object>> rows(Dataset<Row> result) {
        return result.collectAsList().stream()
                .map(row -> IntStream.range(0, row.size()).mapToObj(row::get).toList())
                .toList();
    }

    /** Counts the characters that are not blank, in all that the class holds after its constructor, comments aside. */
    public static void assertNoLonger(String folder, String job, String sql) throws IOException {
        String source = Files.readString(Path.of("src/main/java/dev/stepwise/samples", folder, job + ".java"));
        String constructor = "private " + job + "() {}";
        assertThat(source).contains(constructor);
        String java = source.substring(source.indexOf(constructor) + constructor.length(), source.lastIndexOf('}'))
                .replaceAll("(?s)/\\*.*?\\*/", "");
        assertThat(characters(java)).as(job).isLessThanOrEqualTo(characters(sql));
    }

    private static int characters(String text) {
        return text.replaceAll("\\s", "").length();
    }
}
