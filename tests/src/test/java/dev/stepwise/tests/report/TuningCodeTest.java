package dev.stepwise.tests.report;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PersonTable.PERSON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.explain.Author;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Assumption;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.dsl.tuning.JoinTuning;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FakeProfiles;
import dev.stepwise.tests.support.Pasted;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LocalSpark.class)
class TuningCodeTest {
    @TempDir
    static Path folder;

    private static Source<?> joined(UnaryOperator<JoinTuning> tuning) {
        return from(HIT)
                .join(from(PERSON).where(p -> p.id.lt(20_000)))
                .on((h, p) -> h.personId.eq(p.id))
                .named("people")
                .tune(tuning)
                .select((h, p) -> row(h.score, p.name));
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, 3, 300, 100_000})
    void pastedCodeMakesTheSameDecisionOnOtherData(double scale, SparkSession spark) {
        Stepwise stepwise = Traffic.on(spark, folder).withoutRewrites();
        Explanation planned = stepwise.assuming(scale == 1 ? new Assumption(real -> real) : FakeProfiles.scaled(scale))
                .explain(joined(t -> t));
        List<String> code = planned.toTuningCode().lines().toList();
        assertThat(code).hasSize(2).first().asString().startsWith("// people (TuningCodeTest.java:");

        Explanation pinned = stepwise.explain(joined(t -> Pasted.on(t, code.get(1))));

        assertThat(pinned.step("people").decidedBy()).isEqualTo(Author.USER);
        assertThat(pinned.step("people").join())
                .isEqualTo(planned.step("people").join());
        assertThat(PlannedStep.of(pinned.step("people")).settings().keys())
                .containsAll(PlannedStep.of(planned.step("people")).settings().keys());
        assertThat(pinned.notes()).isEmpty();
    }

    @Test
    void aPastedMemoryLimitStillFallsBack(SparkSession spark) {
        Stepwise stepwise = Traffic.on(spark, folder);
        Function<String, JoinStrategy> ran = limit -> {
            Dataset<Row> rows = stepwise.dataFrame(joined(t -> t.broadcast().memoryLimit(limit)));
            assertThat(rows.count()).isPositive();
            return stepwise.report(rows).step("people").join().orElseThrow();
        };

        assertThat(Stream.of("32m", "1k").map(ran))
                .containsExactly(JoinStrategy.BROADCAST_RIGHT, JoinStrategy.SORT_MERGE);
    }

    @Test
    void aRewrittenStepIsLeftToThePlanner(SparkSession spark) {
        Explanation planned =
                Traffic.on(spark, folder).assuming(FakeProfiles.scaled(10_000)).explain(joined(t -> t));

        assertThat(planned.rules()).isNotEmpty();
        assertThat(planned.toTuningCode()).contains("left to the planner").doesNotContain(".tune(");
    }
}
