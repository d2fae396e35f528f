package dev.stepwise.tests.cliffs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.tests.support.FakeProfiles;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rewrite may drop the rows of a null key early only where the query drops them too. */
@Tag("every-spark")
class NullKeysTest extends OnCliffs {
    private static final String ONE_SCAN = "one scan for several aggregates";

    @BeforeEach
    void manyRows() {
        spark.conf().set("spark.stepwise.pretend.scale", 100_000);
    }

    private static String twoGroupings(String call, String join) {
        String branch = "SELECT k, " + call + " AS v FROM points WHERE x %s GROUP BY k";
        return "SELECT a.* FROM (" + branch.formatted("< 9000") + " UNION ALL " + branch.formatted("> 300") + ") a "
                + join;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "JOIN ranges ON k <=> rk",
                "JOIN ranges ON coalesce(k, 0) = rk",
                "ANTI JOIN (SELECT rk FROM ranges WHERE rk < 2) ON k = rk"
            })
    void mergedAggregatesKeepTheGroupThatAJoinNeeds(String join) {
        sameRows(twoGroupings("max(n)", join), ONE_SCAN);
        sameRows(twoGroupings("sum(n)", join));
    }

    @Test
    void sumsAreStillMergedBelowAJoinThatDropsThatGroup() {
        sameRows(twoGroupings("sum(n)", "JOIN ranges ON k = rk"), ONE_SCAN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.k <=> b.k", "coalesce(a.k, 0) = coalesce(b.k, 0)", "a.k = b.k - 1"})
    void aSharedStepKeepsTheRowsThatAJoinNeeds(String on) {
        String sql = "WITH t AS (SELECT k, sum(n) AS total, avg(x) AS mean FROM points GROUP BY k)"
                + " SELECT a.k, a.total, b.total, b.mean FROM t a JOIN t b ON " + on;

        sameRows(sql, on.endsWith("- 1") ? new String[] {"compute once"} : new String[0]);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.k = b.k", "a.k < b.k"})
    void aSharedStepDoesNotAddUpTheGroupThatAJoinDrops(String on) {
        String sql =
                "WITH t AS (SELECT k, sum(IF(k IS NULL, 9000000000000000000, x)) AS total, avg(x) AS mean FROM points GROUP BY k)"
                        + " SELECT a.k, a.total, b.total, b.mean FROM t a JOIN t b ON " + on;

        sameRows(sql, on.contains("=") ? ONE_SCAN : "compute once");
    }

    @Test
    void aKeyInANullStructOfOrcGoesAroundTheJoin() {
        String nested = folder.resolve("nested").toString();
        spark.sql("SELECT id, IF(id % 3 = 0, NULL, named_struct('x', id)) AS at FROM range(0, 90, 1, 1)")
                .write()
                .orc(nested);
        spark.read().orc(nested).createOrReplaceTempView("nested");
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
        stepwise = stepwise.assuming(FakeProfiles.nullKeys(5e7, 0.5));

        assertThat(sameRows(
                                "SELECT nested.id, rk FROM nested LEFT JOIN ranges ON at.x = rid",
                                "null keys around the join")
                        .rows())
                .isEqualTo(90);
    }
}
