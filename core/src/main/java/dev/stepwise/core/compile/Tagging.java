package dev.stepwise.core.compile;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.Metadata;

/** Puts each step's settings on its key columns, for the extension to find. Steps are tagged inputs first. */
final class Tagging {
    private final SlotNames names;
    private final Function<Step, Optional<Settings>> decisions;
    private final Optional<Extension> extension;
    private long ordinal;

    Tagging(SlotNames names, Function<Step, Optional<Settings>> decisions, Optional<Extension> extension) {
        this.names = names;
        this.decisions = decisions;
        this.extension = extension;
    }

    Optional<StepTag> of(Step step) {
        return tag(step, ++ordinal, Join.Side.LEFT);
    }

    /** Both sides share an ordinal. A broadcast that is a mere hint has nothing for the extension to apply. */
    Function<Join.Side, Optional<StepTag>> ofSides(Join join) {
        long own = ++ordinal;
        return side -> tag(join, own, side)
                .filter(tag -> !tag.settings().isFinalBroadcast()
                        || !tag.settings().without(Setting.JOIN).isEmpty());
    }

    private Optional<StepTag> tag(Step step, long position, Join.Side side) {
        Label label = step.label();
        return extension.flatMap(reader -> decisions
                .apply(step)
                .map(settings -> new StepTag(
                        position,
                        label.toString(),
                        Set.copyOf(label.tuning().keys()),
                        side,
                        settings,
                        reader.broadcastBudget())));
    }

    /**
     * The input with the tag on its key columns, which are replaced rather than copied so that Spark still sees how the
     * rows are partitioned. Computed keys are added here, since Spark would extract them without the tag.
     */
    Dataset<Row> tagged(
            Dataset<Row> rows,
            ExpressionCompiler expressions,
            Step input,
            Optional<StepTag> tag,
            Set<Slot> keys,
            List<Output> computed) {
        if (computed.isEmpty() && (tag.isEmpty() || keys.isEmpty())) {
            return rows;
        }

        return rows.select(Stream.concat(
                        input.output().stream()
                                .map(slot -> tag.isPresent() && keys.contains(slot)
                                        ? names.column(slot)
                                                .as(names.name(slot), tag.get().toMetadata(names.name(slot)))
                                        : names.column(slot)),
                        computed.stream()
                                .map(key -> expressions
                                        .compile(key.value())
                                        .as(
                                                names.name(key.slot()),
                                                tag.map(t -> t.toMetadata(names.name(key.slot())))
                                                        .orElse(Metadata.empty()))))
                .toArray(Column[]::new));
    }
}
