package dev.stepwise.tools.plans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tools.bench.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each version of Spark hands the planner slightly different SQL, so these run only on the one that the build compiles against. */
@ExtendWith(LocalSpark.class)
class GoldenPlansTest {
    @TempDir
    Path scratch;

    @Tag("compile-time")
    @ParameterizedTest
    @ValueSource(strings = {"hard", "cliffs", "jobs", "tpch"})
    void thePlansAreTheCommittedOnes(String suite, SparkSession spark) throws IOException {
        Map<Path, String> files =
                new GoldenPlans(suite, Suite.builtIn().get(suite), Path.of("plans")).planned(spark, scratch);

        assertThat(files).hasSize(2).allSatisfy((file, text) -> {
            assertThat(text)
                    .as("run: samples/run plans tools/plans --profile DATA --only " + suite)
                    .doesNotContain("NOT IN THE PROFILE");
            assertThat(file)
                    .as("if the change is meant, run: samples/run plans tools/plans")
                    .hasContent(text);
        });
    }

    @Tag("slow")
    @Test
    void soAreThoseOfTpcds(SparkSession spark) throws IOException {
        thePlansAreTheCommittedOnes("tpcds", spark);
    }
}
