package dev.stepwise.core.planner.decide;

import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.cluster.FileWrite;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the dictionaries of a write's Parquet files. Parquet builds one for every column of every file, and gives it up once it is too large. In a
 * small file that is much of the time.
 */
final class Dictionaries {
    /** A smaller write is over before its columns are sampled, and a larger file gives a dictionary up in its first rows. */
    private static final double MANY_ROWS = 1e6;

    private static final int MOST_COLUMNS = 32;

    /** Of a file's values, the share that differ, from which a dictionary saves nothing that compression would not. */
    private static final double HARDLY_REPEATED = 0.75;

    private static final long PARQUETS_LIMIT = 1 << 20;
    private static final long RAISED_LIMIT = 4 << 20;

    private Dictionaries() {}

    /** {@code unsorted} says that Spark's own plan would have brought equal values together, which compresses them without a dictionary. */
    static Decision decide(Step plan, double files, boolean unsorted, Sizes sizes) {
        FileWrite write = sizes.environment().write().orElseThrow();
        double rows = sizes.estimator().rows(plan).map(Count::expected).orElse(0.0);
        if (rows < MANY_ROWS
                || rows / files > MANY_ROWS
                || write.parquetColumns().size() > MOST_COLUMNS) {
            return Decision.NONE;
        }
        List<String> without = new ArrayList<>();
        boolean raised = false;
        for (int i = 0; i < write.parquetColumns().size(); i++) {
            Slot column = plan.output().get(i);
            String name = write.parquetColumns().get(i);
            Optional<KeyStats> keys = write.partitions().contains(i) || !name.matches("\\w+")
                    ? Optional.empty()
                    : sizes.estimator().keys(plan, List.of(column.ref()));
            if (keys.isPresent()) {
                double distinct = keys.get()
                        .resized(
                                rows * keys.get().rareShare(),
                                rows / files * keys.get().rareShare())
                        .distinct();
                double bytes = distinct * (sizes.estimator().width(plan, column).average() + Integer.BYTES);
                if (distinct
                        > 1
                                + HARDLY_REPEATED * rows / files * keys.get().rareShare()
                                + keys.get().frequent().size()) {
                    without.add(name);
                } else {
                    raised |= unsorted && bytes > PARQUETS_LIMIT;
                }
            }
        }
        Decision off = without.isEmpty()
                ? Decision.NONE
                : Decision.of(
                        Settings.NONE.with(Setting.NO_DICTIONARY, String.join(",", without)),
                        Reason.Kind.ENCODING,
                        "a dictionary would not pay for values that hardly repeat within a file");
        return raised
                ? off.and(Decision.of(
                        Settings.NONE.with(Setting.DICTIONARY_SIZE, RAISED_LIMIT),
                        Reason.Kind.ENCODING,
                        "a larger dictionary makes up for the sort that Spark's join would have done"))
                : off;
    }
}
