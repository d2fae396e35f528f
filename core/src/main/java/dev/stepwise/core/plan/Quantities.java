package dev.stepwise.core.plan;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Rounds sizes, counts and shares for people to read. */
public final class Quantities {
    private Quantities() {}

    public static String bytes(double bytes) {
        return scaled(bytes, 1024, List.of(" B", " KB", " MB", " GB", " TB", " PB"));
    }

    public static String count(double count) {
        return scaled(count, 1000, List.of("", "k", "M", "bn", "tn"));
    }

    public static String rows(double count) {
        return count(count) + (Math.round(count) == 1 ? " row" : " rows");
    }

    public static String counted(int count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    public static String time(Duration time) {
        return time.toMillis() < 1000
                ? time.toMillis() + " ms"
                : String.format(Locale.ROOT, "%.1f s", (double) time.toMillis() / 1000);
    }

    public static String percent(double share) {
        return String.format(Locale.ROOT, share > 0 && share < 0.01 ? "%.2f%%" : "%.0f%%", share * 100);
    }

    private static String scaled(double amount, int base, List<String> units) {
        int unit = 0;
        double value = amount;
        while (value >= base && unit < units.size() - 1) {
            value /= base;
            unit++;
        }
        return String.format(Locale.ROOT, unit > 0 && value < 10 ? "%.1f" : "%.0f", value)
                        .replace(".0", "")
                + units.get(unit);
    }
}
