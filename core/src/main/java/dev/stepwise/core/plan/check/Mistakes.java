package dev.stepwise.core.plan.check;

import com.google.common.collect.Sets;
import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Slot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the mistakes in a plan that javac cannot see. */
public final class Mistakes {
    private Mistakes() {}

    /** Each mistake as a sentence that starts with the caller's line. */
    public static List<String> in(Step plan) {
        List<String> mistakes = new ArrayList<>();
        visit(plan, Set.of(), mistakes);
        Plans.steps(plan).stream()
                .flatMap(step -> step instanceof Reuse reuse ? Stream.of(reuse.part()) : Stream.empty())
                .distinct()
                .forEach(part -> visit(part, Set.of(), mistakes));
        return mistakes;
    }

    private static void visit(Step plan, Set<Slot> enclosing, List<String> mistakes) {
        Plans.walk(plan, Step::inputs).forEach(step -> check(step, enclosing, mistakes));
    }

    private static void check(Step step, Set<Slot> enclosing, List<String> mistakes) {
        Set<Slot> visible = Sets.union(enclosing, Set.copyOf(step.inputSlots()));
        String site = step.label().site() + ": ";
        step.expressions().stream().flatMap(Expression::nodes).forEach(node -> {
            if (node instanceof Expression.Apply apply && apply.operator() instanceof Operator.Invalid invalid) {
                mistakes.add(invalid.site() + ": " + invalid.problem());
            } else if (node instanceof Expression.Ref ref && !visible.contains(ref.slot())) {
                mistakes.add(site + "column '" + ref.slot()
                        + "' comes from another step's lambda; use this lambda's own parameters");
            } else if (node instanceof Expression.Subquery subquery) {
                visit(subquery.plan(), visible, mistakes);
            }
        });
        boolean sealed = (step instanceof Join join && join.kind() != Join.Kind.INNER)
                || (step instanceof Aggregate aggregate && !aggregate.keys().isEmpty())
                || step instanceof Transform;
        if (sealed && !Collections.disjoint(step.outerSlots(), enclosing)) {
            mistakes.add(site + "Spark cannot run '" + step.label().name()
                    + "' on rows that depend on the enclosing query; filter by that query's columns after this step");
        }
        if (step instanceof Join join) {
            join.label()
                    .tuning()
                    .strategy()
                    .filter(strategy -> !join.canRunAs(strategy))
                    .ifPresent(strategy -> mistakes.add(site + impossible(strategy, join)));
        }
    }

    private static String impossible(JoinStrategy strategy, Join join) {
        String cause = !strategy.isBroadcast() && join.keyPairs().isEmpty()
                ? "it has no equality between its sides"
                : "Spark cannot hold that side of a " + join.kind().name().toLowerCase(Locale.ROOT) + " join in memory";
        return "'" + join.label().name() + "' cannot run as " + strategy + ": " + cause;
    }
}
