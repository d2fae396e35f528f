package dev.stepwise.core.planner.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Formula;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.RowWork;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Parses a JSON text once for all the fields that a step takes from it.
 *
 * <pre>{@code
 * Project get_json_object(t, '$.a'), get_json_object(t, '$.b')  =>  Project f[0], f[1]
 *   a                                                                 Project f = the fields a and b of t
 *                                                                       a
 * }</pre>
 */
final class OneParse implements Rule {
    @Override
    public Stream<Step> alternatives(Step step, RuleContext context) {
        if (!(step instanceof Project || step instanceof Aggregate)
                || !context.environment().extension()
                || step.isCorrelated()) {
            return Stream.empty();
        }
        Map<Expression, Set<String>> paths = new LinkedHashMap<>();
        step.expressions()
                .forEach(value -> withFields(value, (text, path) -> {
                    paths.computeIfAbsent(text, any -> new LinkedHashSet<>()).add(path);
                    return Optional.empty();
                }));
        Map<Expression, List<String>> shared = Maps.filterEntries(
                ImmutableMap.copyOf(Maps.transformValues(paths, OneParse::innermost)),
                text -> text.getValue().size() > 1 && text.getKey().isMovable());
        Step input = step.inputs().get(0);
        if (shared.isEmpty()
                || step.expressions().stream().noneMatch(OneParse::alwaysParses)
                || !context.readsMany(input)) {
            return Stream.empty();
        }
        Map<Expression, Output> lists = Maps.toMap(
                shared.keySet(),
                text -> Output.of(
                        "fields",
                        new Operator.JsonFields(requireNonNull(shared.get(text)))
                                .of(new Type.ListOf(Type.Atom.STRING, true), text)));
        Label label = step.label()
                .part("JSON")
                .rewritten(
                        Rewrite.Kind.ONE_PARSE,
                        shared.values().stream().mapToInt(List::size).sum() + " fields come from "
                                + Quantities.counted(shared.size(), "text"));
        return Stream.of(step.mapInputs(rows -> Project.adding(label, rows, List.copyOf(lists.values())))
                .mapExpressions(value -> withFields(
                        value,
                        (text, path) -> Optional.ofNullable(shared.get(text))
                                .filter(own -> own.contains(path))
                                .map(own -> Scalar.LIST_GET.of(
                                        Type.Atom.STRING,
                                        requireNonNull(lists.get(text)).ref(),
                                        Expressions.intLiteral(own.indexOf(path)))))));
    }

    /** Otherwise the texts of rows that need none might be parsed. */
    private static boolean alwaysParses(Expression value) {
        return Formula.of(value)
                .map(Formula::alwaysParsesJson)
                .orElseGet(() -> value.arguments().stream()
                        .limit(value.is(Scalar.CASE) ? 1 : Long.MAX_VALUE)
                        .anyMatch(OneParse::alwaysParses));
    }

    /** One pass cannot both copy an object and look into it. */
    private static List<String> innermost(Set<String> paths) {
        return paths.stream()
                .filter(path -> paths.stream().noneMatch(other -> other.startsWith(path + ".")))
                .toList();
    }

    private static Expression withFields(
            Expression value, BiFunction<Expression, String, Optional<Expression>> fields) {
        return RowWork.of(List.of(value)) == 0
                ? value
                : Formula.of(value)
                        .map(formula -> formula.withJsonFields(value.arguments(), fields))
                        .orElseGet(() -> value.mapArguments(argument -> withFields(argument, fields)));
    }

    @Override
    public boolean alwaysPays() {
        return true;
    }

    /** It adds nothing that can fail, and moves no row. */
    @Override
    public boolean mayChange(Label label) {
        return label.tuning().isEmpty() && label.mayBeSpread();
    }
}
