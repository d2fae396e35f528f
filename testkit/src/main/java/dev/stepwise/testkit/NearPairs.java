package dev.stepwise.testkit;

import dev.stepwise.testkit.RowMatching.Point;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A maximum bipartite matching of rows whose numbers lie close together. Being within a tolerance is not transitive, so the first
 * partner that a row finds may be the only one that another could have had. Rows are sorted by the number that spreads them most, and
 * only neighbours in that order are compared.
 */
final class NearPairs {
    private static final int NOBODY = -1;

    private final Tolerance tolerance;
    private final List<Point> expected;
    private final List<Point> actual;
    private final ToDoubleFunction<Point> place;

    /** For each expected row, the first actual one that is not too far below it. */
    private final int[] firstInReach;

    private final int[] partnerOfExpected;
    private final int[] partnerOfActual;

    NearPairs(List<Point> points, Tolerance tolerance) {
        this.tolerance = tolerance;
        this.place = IntStream.range(0, points.get(0).numbers().size())
                .limit(points.size() > 2 ? Long.MAX_VALUE : 0)
                .mapToObj(axis -> Map.entry(axis, spread(points, axis, tolerance)))
                .max(Map.Entry.comparingByValue())
                .<ToDoubleFunction<Point>>map(widest -> point -> point.at(widest.getKey()))
                .orElse(point -> 0);
        List<Point> sorted =
                points.stream().sorted(Comparator.comparingDouble(place)).toList();
        this.expected = sorted.stream().filter(Point::isExpected).toList();
        this.actual = sorted.stream().filter(point -> !point.isExpected()).toList();
        this.firstInReach = new int[expected.size()];
        this.partnerOfExpected = new int[expected.size()];
        this.partnerOfActual = new int[actual.size()];
        Arrays.fill(partnerOfExpected, NOBODY);
        Arrays.fill(partnerOfActual, NOBODY);
        int first = 0;
        for (int row = 0; row < expected.size(); row++) {
            while (first < actual.size()
                    && place.applyAsDouble(actual.get(first)) < place.applyAsDouble(expected.get(row))
                    && !isInReach(row, first)) {
                first++;
            }
            firstInReach[row] = first;
        }
    }

    /** How many times the values of one number move on by more than the tolerance. */
    private static int spread(List<Point> points, int axis, Tolerance tolerance) {
        double[] values =
                points.stream().mapToDouble(point -> point.at(axis)).sorted().toArray();
        int moves = 0;
        double last = values[0];
        for (double value : values) {
            if (!tolerance.accepts(last, value)) {
                moves++;
                last = value;
            }
        }
        return moves;
    }

    /** The rows of both sides that have a partner. */
    Stream<Point> paired() {
        NavigableSet<Integer> free = allActual();
        for (int row = 0; row < expected.size(); row++) {
            int found = nextEqual(row, free, firstInReach[row]);
            if (found != NOBODY) {
                free.remove(found);
                pair(row, found);
            }
        }
        NavigableSet<Integer> unseen = allActual();
        for (int row = 0; row < expected.size() && !free.isEmpty(); row++) {
            if (partnerOfExpected[row] == NOBODY) {
                free.remove(makeRoomFor(row, unseen));
            }
        }
        return IntStream.range(0, expected.size())
                .filter(row -> partnerOfExpected[row] != NOBODY)
                .boxed()
                .flatMap(row -> Stream.of(expected.get(row), actual.get(partnerOfExpected[row])));
    }

    /**
     * Looks for a chain of rows that can each hand their partner on, and gives the free row at its end. What a failed search has seen
     * leads to no free row later either, so it stays out of {@code unseen}.
     */
    private int makeRoomFor(int start, NavigableSet<Integer> unseen) {
        Map<Integer, Integer> wantedBy = new HashMap<>();
        Deque<Integer> seekers = new ArrayDeque<>(List.of(start));
        while (!seekers.isEmpty()) {
            int row = seekers.remove();
            for (int found = nextEqual(row, unseen, firstInReach[row]);
                    found != NOBODY;
                    found = nextEqual(row, unseen, found)) {
                unseen.remove(found);
                wantedBy.put(found, row);
                if (partnerOfActual[found] == NOBODY) {
                    handOn(found, wantedBy);
                    unseen.addAll(wantedBy.keySet());
                    return found;
                }
                seekers.add(partnerOfActual[found]);
            }
        }
        return NOBODY;
    }

    private void handOn(int end, Map<Integer, Integer> wantedBy) {
        int next = end;
        while (wantedBy.containsKey(next)) {
            int row = wantedBy.get(next);
            int released = partnerOfExpected[row];
            pair(row, next);
            next = released;
        }
    }

    private int nextEqual(int row, NavigableSet<Integer> candidates, int from) {
        for (int candidate : candidates.tailSet(from, true)) {
            if (!isInReach(row, candidate)) {
                break;
            }
            if (Cells.areEqual(
                    expected.get(row).numbers(), actual.get(candidate).numbers(), tolerance)) {
                return candidate;
            }
        }
        return NOBODY;
    }

    private boolean isInReach(int row, int candidate) {
        return tolerance.accepts(place.applyAsDouble(expected.get(row)), place.applyAsDouble(actual.get(candidate)));
    }

    private void pair(int row, int partner) {
        partnerOfExpected[row] = partner;
        partnerOfActual[partner] = row;
    }

    private NavigableSet<Integer> allActual() {
        return new TreeSet<>(IntStream.range(0, actual.size()).boxed().toList());
    }
}
