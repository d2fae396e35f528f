package dev.stepwise.core.explain;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Each step of a query as it will run, inputs first. {@code toString} prints it.
 *
 * @param notes what holds for the whole query, such as a tuning that cannot be applied
 */
public record Explanation(List<ExplainedStep> steps, List<String> notes) {

    /** The step of this name; the last, where a filter has been split or a query is used twice. */
    public ExplainedStep step(String name) {
        return steps.stream()
                .filter(step -> step.name().equals(name))
                .reduce((a, b) -> b)
                .orElseThrow(() -> new IllegalArgumentException("no step is named '" + name + "'; there are "
                        + steps.stream().map(ExplainedStep::name).toList()));
    }

    /** The names of the rewrite rules that were applied. */
    public Set<String> rules() {
        return steps.stream()
                .flatMap(step -> step.rewrites().stream())
                .map(rewrite -> rewrite.substring(0, rewrite.indexOf(':')))
                .collect(toSet());
    }

    @Override
    public String toString() {
        return Stream.concat(
                        steps.stream().map(ExplainedStep::toString),
                        notes.stream().map(note -> "note: " + note))
                .collect(joining("\n"));
    }
}
