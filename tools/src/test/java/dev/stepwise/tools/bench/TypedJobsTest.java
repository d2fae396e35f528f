package dev.stepwise.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.explain.Explanation;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(LocalSpark.class)
class TypedJobsTest {
    private static final JobSuite SUITE = new JobSuite();

    @TempDir
    static Path folder;

    @BeforeAll
    static void generate(SparkSession spark) {
        SUITE.generate(spark, folder, 0.01);
    }

    static Set<String> names() {
        return TypedJobs.all().keySet();
    }

    private static List<?> plan(Explanation explanation) {
        return List.of(
                explanation.rules(),
                explanation.steps().stream()
                        .flatMap(step -> step.join().stream())
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("names")
    void aTypedJobGetsThePlanAndTheRowsOfItsSql(String name, SparkSession spark) {
        SUITE.tables()
                .forEach(table ->
                        spark.read().parquet(folder.resolve(table).toString()).createOrReplaceTempView(table));
        spark.conf().set("spark.stepwise.pretend.scale", 100);
        spark.conf().set("spark.sql.session.timeZone", "UTC");
        Stepwise stepwise = SUITE.bind(spark);
        String sql = SUITE.cases().stream()
                .filter(job -> job.name().equals(name))
                .findFirst()
                .orElseThrow()
                .sql();
        var typed = TypedJobs.all().get(name).query();

        assertThat(plan(stepwise.explain(typed)))
                .isEqualTo(plan(stepwise.sql(sql).explain()));
        assertThat(stepwise.dataFrame(typed)
                        .selectExpr("count(*)", "sum(bigint(hash(*)))")
                        .head())
                .isEqualTo(spark.sql(sql)
                        .selectExpr("count(*)", "sum(bigint(hash(*)))")
                        .head());
    }
}
