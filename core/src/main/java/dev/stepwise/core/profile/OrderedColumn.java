package dev.stepwise.core.profile;

import com.google.common.math.LongMath;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills in the values of a column between a sample's runs, where the rows are stored in its order. Each run then shows only one point of the column,
 * so a filter for one day would keep either a whole run or nothing.
 */
final class OrderedColumn {
    static final int POINTS = 8192;

    private static final int LEAST_RUNS = 8;

    /** The runs start at random places, so each point is averaged with so many neighbours on each side. */
    private static final int NEIGHBOURS = 3;

    /** So that no difference overflows. */
    private static final double WIDEST_SPAN = 4e18;

    private OrderedColumn() {}

    /** Values at even steps through all rows. Empty unless the column is in order, and has values that the runs have missed. */
    static Optional<List<@Nullable Object>> filledIn(Sample sample, SampledColumn column) {
        if (!column.isOrdered() || sample.fraction() == 1 || sample.runs().size() < LEAST_RUNS) {
            return Optional.empty();
        }
        List<LongSummaryStatistics> runs = new ArrayList<>();
        int start = 0;
        for (int length : sample.runs()) {
            runs.add(IntStream.range(start, start + length)
                    .filter(row -> !column.isNull(row))
                    .mapToLong(column::number)
                    .summaryStatistics());
            start += length;
        }
        long[] points =
                runs.stream().mapToLong(LongSummaryStatistics::getMin).sorted().toArray();
        points[points.length - 1] =
                runs.stream().mapToLong(LongSummaryStatistics::getMax).max().orElseThrow();
        double span = (double) points[points.length - 1] - (double) points[0];
        double withinRuns = runs.stream()
                .mapToDouble(run -> (double) run.getMax() - (double) run.getMin())
                .sum();
        if (runs.stream().anyMatch(run -> run.getCount() == 0)
                || withinRuns >= span / 2
                || span > WIDEST_SPAN
                || LongStream.of(points).distinct().count() * 3 < points.length) {
            return Optional.empty();
        }
        // Days at midnight, or codes in tens, have no values between those.
        long grid = IntStream.range(0, start)
                .filter(row -> !column.isNull(row))
                .mapToLong(row -> Math.abs(column.number(row) - points[0]))
                .reduce(0, LongMath::gcd);
        return Optional.of(IntStream.range(0, POINTS)
                .<@Nullable Object>mapToObj(i -> points[0]
                        + grid
                                * (long) (offset(points, rank((i + 0.5) / POINTS, points.length))
                                        / span
                                        * (span / (double) grid + 1)))
                .toList());
    }

    /** A run lies in the middle of its share of the rows, on average. The first and the last lie at the very ends. */
    private static double rank(double shareOfRows, int runs) {
        double place = shareOfRows * runs;
        return place < 1.5 ? place / 1.5 : runs - place < 1.5 ? runs - 1 - (runs - place) / 1.5 : place - 0.5;
    }

    /** From the least point, of the value that has this rank among the points. */
    private static double offset(long[] points, double rank) {
        int below = (int) rank;
        return averaged(points, below) * (1 - (rank - below)) + averaged(points, below + 1) * (rank - below);
    }

    private static double averaged(long[] points, int rank) {
        int reach = Math.max(0, Math.min(NEIGHBOURS, Math.min(rank - 1, points.length - 2 - rank)));
        return IntStream.rangeClosed(rank - reach, rank + reach)
                .mapToDouble(i -> (double) (points[i] - points[0]))
                .average()
                .orElseThrow();
    }
}
