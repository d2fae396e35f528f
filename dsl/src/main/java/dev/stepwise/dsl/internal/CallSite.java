package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.table.RowType;

/** Finds the user's line, past the library's frames and those of generated descriptors. */
public final class CallSite {
    private CallSite() {}

    public static String here() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.filter(frame -> !frame.getClassName().startsWith("dev.stepwise.dsl.")
                                && !frame.getClassName().startsWith("java."))
                        .filter(frame -> !RowType.class.isAssignableFrom(
                                frame.getDeclaringClass().getNestHost()))
                        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                        .findFirst()
                        .orElse("unknown"));
    }

    /** Stands in for an expression that the caller got wrong, until all mistakes are reported together. */
    public static Expression mistake(Type type, String problem) {
        return new Operator.Invalid(problem, here()).of(type);
    }
}
