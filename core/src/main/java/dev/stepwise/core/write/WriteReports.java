package dev.stepwise.core.write;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.report.Report;
import dev.stepwise.core.report.ReportedStep;
import dev.stepwise.core.run.Stage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Adds the write to its query's report. */
final class WriteReports {
    private WriteReports() {}

    /** The write ran in the last stage, and is charged those in which no step of the query ran. */
    static Report withStep(Report query, PlannedStep write, long rows) {
        Set<Integer> ofQuery =
                query.steps().stream().flatMap(step -> step.stages().stream()).collect(toSet());
        List<Stage> own = query.stages().stream()
                .filter(stage -> !ofQuery.contains(stage.id()))
                .toList();
        ReportedStep step = new ReportedStep(
                write.name(),
                write.site(),
                write.inputs(),
                query.steps().get(query.steps().size() - 1).estimated(),
                Optional.of(new ReportedStep.Actual(rows, OptionalLong.empty(), false, true, OptionalLong.empty())),
                List.of(),
                write.settings().toString(),
                write.reasons().stream().map(Reason::words).toList(),
                write.decidedBy(),
                Optional.empty(),
                List.of(),
                List.of(),
                Stream.concat(
                                own.stream().map(Stage::id),
                                query.stages().stream().map(Stage::id).max(Integer::compare).stream())
                        .distinct()
                        .toList(),
                own.stream().map(Stage::taskTime).reduce(Duration.ZERO, Duration::plus),
                List.of(),
                Optional.empty());
        return new Report(
                query.time(),
                query.planningTime(),
                query.failure(),
                Plans.concat(query.steps(), List.of(step)),
                query.stages(),
                query.notes(),
                query.initialPlan(),
                query.finalPlan());
    }
}
