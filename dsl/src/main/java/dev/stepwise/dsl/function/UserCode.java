package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.CallSite;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Operands;
import dev.stepwise.dsl.expr.Typed;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Column;

/** Builds the expressions that run the user's own code. */
@SuppressWarnings("TypeParameterUnusedInFormals")
final class UserCode {
    private UserCode() {}

    static <X> X lambda(Class<?> result, boolean required, Operator.Lambda.Body body, Typed... arguments) {
        boolean flat = Arrays.stream(arguments)
                .noneMatch(argument -> argument.expression().type().isNested());
        Expression call = flat
                ? typed(result, new Operator.Lambda(body, CallSite.here()), arguments)
                : CallSite.mistake(
                        Type.Atom.NULL, "a Java function cannot take a list, map or record; use sparkColumn");
        return Kind.VAL.typed(
                required
                        ? new Operator.Checked(CallSite.here() + ": the function returned null; use callOrNull")
                                .of(call.type(), call)
                        : call,
                required);
    }

    static <X> X sparkColumn(Class<?> result, Function<List<Column>, Column> function, Typed... arguments) {
        return Kind.VAL.typed(
                typed(result, new Operator.SparkColumn(function, CallSite.here(), Determinism.NONE), arguments), false);
    }

    @SuppressWarnings("unchecked")
    static <T> T cast(Object argument) {
        return (T) argument;
    }

    private static Expression typed(Class<?> result, Operator operator, Typed... arguments) {
        return Operands.typeOf(result)
                .map(type -> operator.of(
                        type, Arrays.stream(arguments).map(Typed::expression).toList()))
                .orElseGet(
                        () -> CallSite.mistake(
                                Type.Atom.NULL,
                                result.getSimpleName()
                                        + " is not supported as a result; use Long, Double, Boolean, String, BigDecimal, LocalDate, LocalDateTime, Instant, byte[] or an enum"));
    }
}
