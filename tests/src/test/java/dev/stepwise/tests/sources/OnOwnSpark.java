package dev.stepwise.tests.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stepwise.tests.support.FakeProfiles;
import dev.stepwise.tests.support.OwnSpark;
import dev.stepwise.tests.support.Results;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** For the formats that need a Spark of their own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnOwnSpark extends SampledTables {
    private SparkSession spark;

    abstract Map<String, Object> options(Path folder);

    @BeforeAll
    final void start(@TempDir Path folder) {
        spark = OwnSpark.start(folder, options(folder));
    }

    @AfterAll
    final void stop() {
        spark.stop();
    }

    @Override
    final SparkSession spark() {
        return spark;
    }

    /** In the table of the hits, this deletes a third of the rows, and lets two columns change their names with each other. */
    final void assertDeletesAndRenamesAreFollowed(String hits) {
        spark.sql("DELETE FROM " + hits + " WHERE id % 3 = 0");
        spark.sql("ALTER TABLE " + hits + " RENAME COLUMN id TO other");
        spark.sql("ALTER TABLE " + hits + " RENAME COLUMN person_id TO id");
        spark.sql("ALTER TABLE " + hits + " RENAME COLUMN other TO person_id");
        String grouped =
                "SELECT id, count(*), count(DISTINCT score), count(DISTINCT page_id) FROM " + hits + " GROUP BY id";

        assertThat(rows("SELECT id FROM " + hits).expected()).isEqualTo(200_000);
        assertThat(rows("SELECT id FROM " + hits).atMost())
                .as("it was not rewritten")
                .isEqualTo(300_000);
        assertThat(rows("SELECT score FROM " + hits + " WHERE id = 7").expected())
                .isCloseTo(100_000, withinPercentage(10));
        assertThat(Results.checksum(stepwise()
                        .assuming(FakeProfiles.scaled(200))
                        .sql(grouped)
                        .dataFrame()))
                .isEqualTo(Results.checksum(spark.sql(grouped)));
    }

    /** The table of one row grows to two, which its first version does not show. */
    final void assertAnEarlierVersionIsCounted(String table, Object version) {
        spark.sql("INSERT INTO " + table + " VALUES (2)");

        assertThat(rows("SELECT id FROM " + table).atMost()).isEqualTo(2);
        assertThat(rows("SELECT id FROM " + table + " VERSION AS OF " + version).atMost())
                .isOne();
    }
}
