package dev.stepwise.dsl;

import com.google.common.base.Throwables;
import dev.stepwise.core.QueryException;
import java.util.function.Supplier;
import org.apache.spark.SparkThrowable;

/** Brings Stepwise's own message out from under the exceptions that Spark wraps it in. */
final class RunFailures {
    private RunFailures() {}

    static <T> T explained(Supplier<T> action) {
        try {
            return action.get();
        } catch (Exception e) {
            for (Throwable cause : Throwables.getCausalChain(e)) {
                if (cause instanceof QueryException) {
                    throw new QueryException(String.valueOf(cause.getMessage()), e);
                }
                if (cause instanceof SparkThrowable raised && "USER_RAISED_EXCEPTION".equals(raised.getCondition())) {
                    throw new QueryException(
                            String.valueOf(raised.getMessageParameters().get("errorMessage")), e);
                }
                if (cause instanceof SparkThrowable && cause instanceof ArithmeticException) {
                    // Spark's message advises switching ANSI mode off, after which Stepwise would still fail.
                    throw new QueryException(
                            "overflow: a result is too large for its type; compute with toDec() or toDbl()", e);
                }
            }
            throw e;
        }
    }
}
