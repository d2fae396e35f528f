package dev.stepwise.core.log;

import java.util.Map;

/** Words for what Spark and Hadoop throw. */
public final class Messages {
    private Messages() {}

    /** What follows it is a plan or a stack. */
    public static String firstLine(Throwable failure) {
        return Secrets.hidden(
                String.valueOf(failure.getMessage()).lines().findFirst().orElse(""), Map.of());
    }
}
