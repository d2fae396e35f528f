package dev.stepwise.tests.write;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.write.EntryTable.ENTRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Result;
import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.query.Writing;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.testkit.LocalSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class FolderTest extends Operations {
    @Result
    record Bare(long id, int day) {}

    @TempDir
    Path parent;

    private final SparkSession spark;

    FolderTest(SparkSession spark) {
        spark.conf().set("spark.sql.shuffle.partitions", 2);
        this.spark = spark;
    }

    private String path() {
        return parent.resolve("the log").toString();
    }

    @Override
    SparkSession spark() {
        return spark;
    }

    @Override
    Sink sink() {
        return Sink.parquet(path());
    }

    @Override
    Binding<EntryCols> stored() {
        return ENTRY.parquet(path());
    }

    @Test
    void aLinkToWhatIsReadIsReplacedAsTheFolderItselfAndNothingIsLeftBehind() throws IOException {
        int held = spark.sparkContext().getPersistentRDDs().size();
        write(Log.days("old", 1, 2), w -> w);
        Path link = Files.createSymbolicLink(parent.resolve("link"), Path.of(path()));

        stepwise()
                .write(
                        from(stored()).where(e -> e.day.eq(1)),
                        Sink.parquet("file:" + link + "/../link/"),
                        Writing::replaceAll);

        assertThat(lines()).containsExactly("1 old");
        assertThat(link).isSymbolicLink();
        assertThat(parent.toFile().list()).containsExactlyInAnyOrder("link", "the log");
        assertThat(spark.sparkContext().getPersistentRDDs().size()).isLessThanOrEqualTo(held);
    }

    @Test
    void aWriteThatWouldSpoilTheFolderIsRefused() throws IOException {
        write(Log.days("old", 1), w -> w);
        Map<String, Runnable> refused = Map.of(
                "is partitioned by [day], but this write by []",
                () -> stepwise().write(Log.days("x", 2), sink(), Writing::append),
                "holds parquet files",
                () -> stepwise()
                        .write(
                                Log.days("x", 2),
                                Sink.orc(path()),
                                w -> w.partitionBy(e -> e.day).append()),
                "has the column 'text'",
                () -> stepwise()
                        .write(
                                from(Log.days("x", 2))
                                        .select(e -> BareTable.BARE.id(e.id).day(e.day)),
                                sink(),
                                w -> w.partitionBy(e -> e.day).append()),
                "must test partition columns",
                () -> write(Log.days("x", 2), w -> w.replacePartitions(e -> e.id.eq(2))),
                "needs a Delta or Iceberg table",
                () -> write(Log.days("x", 2), w -> w.mergeBy(e -> e.id)),
                "has one of append",
                () -> write(Log.days("x", 2), w -> w.append().replaceAll()),
                "would be read back with a null",
                () -> write(Log.days("", 2), w -> w.partitionBy(e -> e.text).replaceAll()));

        refused.forEach((message, write) -> assertThatThrownBy(write::run)
                .isInstanceOf(QueryException.class)
                .hasMessageContaining(message));
        Files.createDirectory(Path.of(path(), "_delta_log"));
        assertThatThrownBy(() -> write(Log.days("x", 2), Writing::replaceAll)).hasMessageContaining("Delta table");
        assertThat(lines()).containsExactly("1 old");
    }

    @Test
    void textFormatsReadBackAsWrittenButForFormulas() {
        var rows = ENTRY.list(Stream.of(" a, \"b\"\nc ", null, "-1", "=1+1")
                .map(text -> new Log.Entry(1, 1, text))
                .toList());
        stepwise().write(rows, Sink.csv(path()));
        stepwise().write(rows, Sink.json(path() + "2"));

        assertThat(stepwise().list(ENTRY.csv(path())))
                .extracting(Log.Entry::text)
                .containsExactly(" a, \"b\"\nc ", null, "-1", "'=1+1");
        assertThat(stepwise().list(ENTRY.json(path() + "2")))
                .isEqualTo(stepwise().list(rows));
    }
}
