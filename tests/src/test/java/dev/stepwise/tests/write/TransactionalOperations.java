package dev.stepwise.tests.write;

import static dev.stepwise.tests.write.EntryTable.ENTRY;
import static dev.stepwise.tests.write.PriceTable.PRICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.core.write.Destination;
import dev.stepwise.core.write.Written;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.query.Writing;
import dev.stepwise.tests.support.OwnSpark;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** For the table formats, each of which needs a Spark of its own. */
abstract class TransactionalOperations extends Operations {
    @TempDir
    Path folder;

    private SparkSession spark;

    abstract Map<String, Object> options();

    @BeforeEach
    final void start() {
        spark = OwnSpark.start(folder, options());
    }

    @AfterEach
    final void stop() {
        spark.stop();
    }

    @Override
    final SparkSession spark() {
        return spark;
    }

    @Test
    final void aMergeUpdatesAndAddsByKey() {
        write(Log.days("old", 1, 2), w -> w);

        assertThat(write(Log.days("new", 2, 3), w -> w.mergeBy(e -> e.id)).files())
                .isNotEmpty();
        assertThatThrownBy(() -> write(Log.days("twice", 4, 4), w -> w.mergeBy(e -> e.id)))
                .hasMessageContaining("not the only one with its merge key");

        assertThat(lines()).containsExactly("1 old", "2 new", "3 new");
    }

    @Test
    final void appendedFilesAreSizedToo() {
        write(ENTRY.list(List.of()), w -> w);

        Written written = stepwise()
                .write(
                        Log.generated(spark, 60_000, "1", "md5(CAST(id AS STRING))"),
                        sink(),
                        w -> w.fileSize("200k").append());

        Log.assertSized(spark, written, 200 << 10);
    }

    @Test
    final void aValueThatTheTableWouldChangeFailsTheWriteAndNoOptionBecomesAProperty() {
        write(Log.days("old", 1), w -> w);
        var priced = PRICE.list(List.of(new PlainTableTest.Price(new BigDecimal("1.99"), 1, "x")));

        assertThatThrownBy(() -> stepwise().write(priced, sink(), Writing::append))
                .hasMessageContaining("'1.99' cannot be stored exactly in the column 'id'");
        assertThat(lines()).containsExactly("1 old");
        assertThat(spark.sql("SHOW TBLPROPERTIES " + ((Destination.Table) Internals.destinationOf(sink())).name())
                        .collectAsList()
                        .toString())
                .doesNotContainIgnoringCase("maxRecords", "distribution", "target-file", "optimizeWrite");
    }
}
