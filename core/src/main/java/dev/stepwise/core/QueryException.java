package dev.stepwise.core;

import java.util.Collection;
import java.util.List;

/** A query cannot run as it is written or bound. The message lists every problem that was found. */
public final class QueryException extends RuntimeException {

    public QueryException(String problem) {
        super(problem);
    }

    public QueryException(String problem, Throwable cause) {
        super(problem, cause);
    }

    /** @hidden */
    @Internal
    public static void throwIfAny(Collection<String> problems) {
        List<String> distinct = problems.stream().distinct().toList();
        if (distinct.size() == 1) {
            throw new QueryException(distinct.get(0));
        }
        if (!distinct.isEmpty()) {
            throw new QueryException(distinct.size() + " problems:\n  - " + String.join("\n  - ", distinct));
        }
    }
}
