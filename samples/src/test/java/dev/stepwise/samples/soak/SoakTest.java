package dev.stepwise.samples.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.testkit.LocalSpark;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The short, seeded run. For a longer one, set {@code -Dstepwise.queries}, or use {@code samples/run soak}. */
@ExtendWith(LocalSpark.class)
@Tag("long")
class SoakTest {
    private static final int QUERIES = Integer.getInteger("stepwise.queries", 8);

    @Test
    void tunedQueriesGiveTheUntunedRows(SparkSession spark, @TempDir Path folder) {
        Soak soak = new Soak(spark, folder);

        assertThat(LongStream.range(0, QUERIES).mapToObj(soak::run).flatMap(Optional::stream))
                .isEmpty();
        assertThat(soak.compared()).isGreaterThan(QUERIES / 2);
        assertThat(soak.comparedAsSql()).isPositive();
    }
}
