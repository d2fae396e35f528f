package dev.stepwise.core.compile;

import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.Metadata;

/** Puts a step's settings on its key columns, for the extension to find. */
record Tagging(SlotNames names, ExpressionCompiler expressions) {

    /**
     * The input with the tag on its key columns, which are replaced rather than copied so that Spark still sees how the
     * rows are partitioned. Computed keys are added here, since Spark would extract them without the tag.
     */
    Dataset<Row> tagged(Dataset<Row> rows, Step input, Optional<StepTag> tag, Set<Slot> keys, List<Output> computed) {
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
