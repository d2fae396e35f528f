package dev.stepwise.core.write.size;

import java.util.Map;

/** How to write files like a destination's into a folder that is deleted again. */
public record TrialFormat(String format, Map<String, String> options, String scratch) {
    boolean isText() {
        return format.equalsIgnoreCase("csv") || format.equalsIgnoreCase("json");
    }
}
