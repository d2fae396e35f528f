package dev.stepwise.core.run;

import dev.stepwise.core.Internal;
import dev.stepwise.core.decision.JoinStrategy;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * What one step did. Spark fuses neighbouring steps, so not each has counts of its own.
 *
 * @param bytes of its output in memory, where that was shuffled
 * @param whole false where a limit, a runtime filter or the caller's own operations may have kept rows from being counted
 * @param planned a join's strategy before AQE changed anything
 * @param stages the ids of those in which it ran
 * @param computedIn the id of the stage that computed a projection's columns
 * @param onSpark whether operators of Spark's own did some of its work
 * @hidden
 */
@Internal
public record StepRun(
        OptionalLong rows,
        OptionalLong bytes,
        boolean whole,
        Optional<JoinStrategy> planned,
        Optional<JoinStrategy> ran,
        List<ShuffleRead> shuffles,
        List<Integer> stages,
        OptionalInt computedIn,
        boolean onSpark) {}
