package dev.stepwise.testkit;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.explain.ExplainedStep;
import dev.stepwise.core.explain.Explanation;
import java.util.List;
import java.util.Set;
import org.opentest4j.AssertionFailedError;

/** Assertions on a query's rows and on its decisions. Each failure is an {@link AssertionFailedError}. */
public final class StepwiseAssertions {
    private StepwiseAssertions() {}

    /** The same rows, each as often, in any order. Numbers are equal whatever their class or scale, and floating ones within {@link Tolerance#DEFAULT}. */
    public static <R> void assertRows(List<? extends R> expected, List<? extends R> actual) {
        assertRows(expected, actual, Tolerance.DEFAULT);
    }

    /** The same, with floating numbers equal within this tolerance. */
    public static <R> void assertRows(List<? extends R> expected, List<? extends R> actual, Tolerance tolerance) {
        RowDifference.between(expected, actual, tolerance).ifPresent(difference -> {
            throw new AssertionFailedError(difference, expected, actual);
        });
    }

    /** The same rows in the same order. */
    public static <R> void assertRowsInOrder(List<? extends R> expected, List<? extends R> actual) {
        assertRowsInOrder(expected, actual, Tolerance.DEFAULT);
    }

    /** The same, with floating numbers equal within this tolerance. */
    public static <R> void assertRowsInOrder(
            List<? extends R> expected, List<? extends R> actual, Tolerance tolerance) {
        assertRows(expected, actual, tolerance);
        for (int i = 0; i < expected.size(); i++) {
            if (!Cells.areEqual(Cells.of(expected.get(i)), Cells.of(actual.get(i)), tolerance)) {
                throw new AssertionFailedError(
                        "The rows are right, but not their order: row " + (i + 1) + " is " + actual.get(i)
                                + " instead of " + expected.get(i),
                        expected,
                        actual);
            }
        }
    }

    /** The step of this name or, failing that, the reading of the table of this name. */
    public static StepAssertion assertStep(Explanation explanation, String name) {
        Set<String> names =
                explanation.steps().stream().map(ExplainedStep::name).collect(toSet());
        return new StepAssertion(
                explanation,
                explanation.step(!names.contains(name) && names.contains("read " + name) ? "read " + name : name));
    }
}
