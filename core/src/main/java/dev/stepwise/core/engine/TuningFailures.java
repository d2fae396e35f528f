package dev.stepwise.core.engine;

import com.google.common.base.Throwables;
import dev.stepwise.core.log.Warnings;
import java.util.concurrent.CancellationException;
import org.apache.commons.lang3.StringUtils;

/** Words for a failure of the pre-pass, the planner or a compiler, after which the query runs untuned. */
final class TuningFailures {
    private TuningFailures() {}

    /** For the explanation. A cancellation is no failure of the tuning, and is thrown on. */
    static String reason(Throwable failure) {
        if (failure instanceof CancellationException cancelled) {
            throw cancelled;
        }
        return "tuning failed with " + failure.getClass().getName() + ", so the query runs untuned";
    }

    /** The message may quote a literal, so only the place is logged. */
    static void log(Throwable failure, Warnings warnings) {
        Throwable cause = Throwables.getRootCause(failure);
        Throwable place = new Throwable(cause.getClass().getName());
        place.setStackTrace(cause.getStackTrace());
        warnings.once(StringUtils.capitalize(reason(failure)), place);
    }
}
