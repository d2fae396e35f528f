package dev.stepwise.core.report;

import dev.stepwise.core.Internal;
import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.explain.Author;
import dev.stepwise.core.explain.Estimate;
import dev.stepwise.core.run.ShuffleRead;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What was expected of one step, and what it did.
 *
 * @param inputs the positions in the report of the steps that it reads
 * @param actual empty where Spark has fused the step with a neighbour, and counts only both together
 * @param decision its settings in words, or empty text
 * @param join the strategy that a join ran with
 * @param changes what AQE made of the plan
 * @param stages the ids of those in which it ran
 * @param taskTime of the stages in which no other step handled more rows
 * @param flags those whose cause lies in this step, and not in one below it
 * @param remedy code to put after the step's call
 * @param files those of a write
 */
public record ReportedStep(
        String name,
        String site,
        List<Integer> inputs,
        Optional<Estimate> estimated,
        Optional<Actual> actual,
        List<String> rewrites,
        String decision,
        List<String> reasons,
        Author decidedBy,
        Optional<JoinStrategy> join,
        List<String> changes,
        List<ShuffleRead> shuffles,
        List<Integer> stages,
        Duration taskTime,
        List<Flag> flags,
        Optional<String> remedy,
        Optional<Files> files) {
    /**
     * Only Stepwise makes these.
     *
     * @hidden
     */
    @Internal
    public ReportedStep {}

    /**
     * The output that was counted.
     *
     * @param bytes in memory
     * @param bytesMeasured true where the rows were shuffled; elsewhere the bytes follow from the estimated width
     * @param whole false where Spark may have skipped rows that it had no use for
     * @param kept the rows that then passed the step's {@code having} or {@code qualify}
     */
    public record Actual(long rows, OptionalLong bytes, boolean bytesMeasured, boolean whole, OptionalLong kept) {
        /**
         * Only Stepwise makes these.
         *
         * @hidden
         */
        @Internal
        public Actual {}
    }

    /**
     * What a write has left on disk.
     *
     * @param count empty where the table's format does not tell Spark
     */
    public record Files(OptionalLong count, long bytes) {
        /**
         * Only Stepwise makes these.
         *
         * @hidden
         */
        @Internal
        public Files {}
    }

    public boolean has(Flag.Kind kind) {
        return flags.stream().anyMatch(flag -> flag.kind() == kind);
    }

    /** 1 where either is unknown. */
    double actualToEstimated() {
        return actual.isEmpty()
                        || estimated.isEmpty()
                        || actual.get().rows() == estimated.get().rows()
                ? 1
                : (double) actual.get().rows() / (double) estimated.get().rows();
    }

    ReportedStep withFlags(List<Flag> others) {
        return new ReportedStep(
                name, site, inputs, estimated, actual, rewrites, decision, reasons, decidedBy, join, changes, shuffles,
                stages, taskTime, others, remedy, files);
    }
}
