package dev.stepwise.core.history;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Shared;
import dev.stepwise.core.plan.Sieve;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Field;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Names the steps and expressions of one query alike in every run and process. A literal counts only by its place in the query,
 * and a location without its digits. Filters and inner joins add up, so that their order does not matter.
 */
final class Fingerprints {
    private static final HashFunction HASH = Hashing.murmur3_128();

    private final Function<Scan, String> locations;
    private final Map<Expression, Integer> literals = new HashMap<>();
    private final IdentityHashMap<Step, Long> steps = new IdentityHashMap<>();
    private final IdentityHashMap<Expression, Long> expressions = new IdentityHashMap<>();
    private final Map<Slot, Long> slots = new HashMap<>();
    private final String query;

    Fingerprints(Step written, Function<Scan, String> locations) {
        this.locations = locations;
        List<Step> all = Plans.steps(written);
        all.stream()
                .flatMap(step -> step.expressions().stream())
                .flatMap(Expression::nodes)
                .filter(Expression.Literal.class::isInstance)
                .forEach(literal -> literals.putIfAbsent(literal, literals.size()));
        this.query = shown(hash(all.stream()
                .map(step -> hash(step.getClass().getSimpleName(), step(step), sum(step.expressions())))
                .toArray()));
    }

    String query() {
        return query;
    }

    synchronized String of(Step step) {
        return shown(step(step));
    }

    /** Of a question about a step, whose parts are lists of expressions over its output. */
    synchronized String of(String question, Step step, List<Expression> subject, List<Expression> filters) {
        return shown(hash(question, step(step), inOrder(subject), sum(filters)));
    }

    private long step(Step step) {
        Long known = steps.get(step);
        if (known == null) {
            known = compute(step);
            steps.put(step, known);
            long own = known;
            step.output()
                    .forEach(slot -> slots.computeIfAbsent(
                            slot, s -> hash(own, step.output().indexOf(s))));
        }
        return known;
    }

    private long compute(Step step) {
        if (step instanceof Scan scan) {
            return hash(
                    scan.table().name(),
                    scan.table().row().fields().stream().map(Field::column).toList(),
                    locations.apply(scan).replaceAll("\\d+", "#"));
        }
        long[] inputs = step.inputs().stream().mapToLong(this::step).toArray();
        if (step instanceof Project project) {
            project.columns().forEach(column -> slots.putIfAbsent(column.slot(), expression(column.value())));
        }
        if (step instanceof Project || step instanceof Sorting || step instanceof Shared) {
            return inputs[0];
        }
        long tests = sum(step.expressions().stream()
                .flatMap(test -> Expressions.conjuncts(test).stream())
                .toList());
        if (step instanceof Filter || (step instanceof Join join && join.kind() == Join.Kind.INNER)) {
            return Arrays.stream(inputs).sum() + tests;
        }
        if (step instanceof Sieve || (step instanceof Join join && !join.kind().outputsRight())) {
            return inputs[0] + hash(step instanceof Join join ? join.kind() : Join.Kind.SEMI, inputs[1], tests);
        }
        Object particular = step instanceof Join join
                ? join.kind()
                : step instanceof Aggregate aggregate
                        ? aggregate.groupingSets()
                        : step instanceof Transform ? step.label().site() : "";
        return hash(step.getClass().getSimpleName(), particular, Arrays.toString(inputs), tests);
    }

    private long expression(Expression expression) {
        if (expression instanceof Expression.Ref ref) {
            // A correlated subquery may read a column of a step that has not been seen yet.
            return slots.getOrDefault(ref.slot(), (long) ref.slot().name().hashCode());
        }
        Long known = expressions.get(expression);
        if (known == null) {
            known = expression instanceof Expression.Apply apply
                    ? application(apply)
                    : expression instanceof Expression.Subquery subquery
                            ? hash(subquery.exists(), step(subquery.plan()))
                            : hash("literal", literals.getOrDefault(expression, -1));
            expressions.put(expression, known);
        }
        return known;
    }

    private long application(Expression.Apply apply) {
        Operator operator = apply.operator();
        if (operator instanceof Operator.Checked) {
            return expression(apply.argument(0));
        }
        Object name = operator instanceof Enum<?> constant
                ? constant.name()
                : operator instanceof Operator.FieldOf of
                        ? of.field().column()
                        : operator instanceof Operator.Lambda lambda
                                ? lambda.site()
                                : operator instanceof Operator.SparkColumn column
                                        ? column.site()
                                        : operator instanceof Operator.InIntegers integers
                                                ? integers.total().name()
                                                : operator instanceof Operator.AmongKeys among
                                                        ? List.of(new TreeSet<>(among.hashes()), among.nulls())
                                                        : operator.getClass().getSimpleName();
        return hash(name, operator == Scalar.EQ ? (Object) sum(apply.arguments()) : inOrder(apply.arguments()));
    }

    private List<Long> inOrder(List<Expression> parts) {
        return parts.stream().map(this::expression).toList();
    }

    private long sum(List<Expression> parts) {
        return parts.stream()
                .filter(part -> !part.equals(Expressions.TRUE))
                .mapToLong(this::expression)
                .sum();
    }

    private static long hash(Object... parts) {
        return HASH.hashString(Arrays.toString(parts), StandardCharsets.UTF_8).asLong();
    }

    private static String shown(long fingerprint) {
        return HexFormat.of().toHexDigits(fingerprint);
    }
}
