package dev.stepwise.core.io.text;

import org.jspecify.annotations.Nullable;

/** One way of reading, such as the day before the month, to which all cells of a column must keep. */
final class Convention {
    private final String remedy;
    private @Nullable String first;

    Convention(String remedy) {
        this.remedy = remedy;
    }

    void keep(String way) {
        first = first == null ? way : first;
        if (!way.equals(first)) {
            throw new IllegalArgumentException(
                    "has " + way + ", but an earlier one was read with " + first + "; " + remedy);
        }
    }
}
