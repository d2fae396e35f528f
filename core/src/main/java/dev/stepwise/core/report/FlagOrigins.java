package dev.stepwise.core.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Keeps each flag at the step where its cause arises, and drops it from the steps above, which only inherit it. */
final class FlagOrigins {
    /** The least and the greatest ratio of actual to estimated rows that the flags at or below a step account for. */
    private record Known(double least, double greatest) {
        static final Known NOTHING = new Known(1, 1);

        /** The errors of a join's inputs multiply. */
        Known and(Known other) {
            return new Known(least * other.least, greatest * other.greatest);
        }

        boolean accountsFor(double ratio) {
            return ratio > greatest
                    ? ratio < Findings.FAR_OFF * greatest
                    : ratio >= least || least < Findings.FAR_OFF * ratio;
        }

        /** A step such as an aggregate can absorb an error, after which another one is new. */
        Known cutTo(double ratio) {
            return exactly(Math.max(least, Math.min(greatest, ratio)));
        }

        static Known exactly(double ratio) {
            return new Known(Math.min(1, ratio), Math.max(1, ratio));
        }
    }

    private final List<ReportedStep> steps;
    private final List<Known> known = new ArrayList<>();
    private final List<Boolean> leavesRowsOnSpark = new ArrayList<>();

    private FlagOrigins(List<ReportedStep> steps) {
        this.steps = steps;
    }

    /** The steps come inputs first, each with every flag that its own measurements would raise. */
    static List<ReportedStep> only(List<ReportedStep> steps) {
        FlagOrigins origins = new FlagOrigins(steps);
        List<ReportedStep> kept = new ArrayList<>();
        for (int position = 0; position < steps.size(); position++) {
            kept.add(origins.visit(position));
        }
        return List.copyOf(kept);
    }

    private ReportedStep visit(int position) {
        ReportedStep step = steps.get(position);
        Known below = step.inputs().stream().map(known::get).reduce(Known.NOTHING, Known::and);
        double ratio = step.actualToEstimated();
        boolean isNewError = step.has(Flag.Kind.ESTIMATE_OFF) && !below.accountsFor(ratio);
        boolean isComparable = step.estimated().isPresent()
                && step.actual().filter(ReportedStep.Actual::whole).isPresent();
        known.add(isNewError ? Known.exactly(ratio) : isComparable ? below.cutTo(ratio) : below);

        boolean inputOnSpark = step.inputs().stream().anyMatch(leavesRowsOnSpark::get);
        leavesRowsOnSpark.add(
                step.has(Flag.Kind.FELL_BACK) || (inputOnSpark && step.actual().isEmpty()));

        return step.withFlags(step.flags().stream()
                .filter(flag -> switch (flag.kind()) {
                    case ESTIMATE_OFF -> isNewError;
                    case FELL_BACK -> !inputOnSpark;
                    case ONE_TASK, SKEW -> !isRaisedEarlierInItsStage(flag, position);
                    case NOT_HONOURED, SPILL, SMALL_FILES -> true;
                })
                .toList());
    }

    private boolean isRaisedEarlierInItsStage(Flag flag, int position) {
        List<Integer> stages = steps.get(position).stages();
        return steps.subList(0, position).stream()
                .anyMatch(earlier -> earlier.flags().contains(flag) && !Collections.disjoint(earlier.stages(), stages));
    }
}
