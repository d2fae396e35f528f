package dev.stepwise.testkit;

import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs as many expected rows as it can with actual ones that equal them. Numbers within a tolerance cannot be hashed, so rows are
 * grouped by all else, and each group is cut wherever the sorted values of one of its numbers leave a gap. No pair spans a cut.
 */
final class RowMatching {
    /** The rows that found no partner, in their given order. */
    record Unmatched(List<@Nullable Object> missing, List<@Nullable Object> unexpected) {}

    /** @param position among the expected rows, followed by the actual ones */
    record Point(int position, boolean isExpected, List<Number> numbers) {
        double at(int axis) {
            return numbers.get(axis).doubleValue();
        }
    }

    /** Rows that the numbers before {@code axis} do not tell apart. */
    private record Group(List<Point> points, int axis) {}

    private RowMatching() {}

    static Unmatched of(List<?> expected, List<?> actual, Tolerance tolerance) {
        List<@Nullable Object> rows = new ArrayList<>(expected);
        rows.addAll(actual);
        BitSet matched = new BitSet();
        Deque<Group> open = new ArrayDeque<>(byShape(rows, expected.size()));
        while (!open.isEmpty()) {
            Group group = open.pop();
            List<Point> points = group.points();
            if (points.size() > 2 && group.axis() < points.get(0).numbers().size()) {
                open.addAll(cut(group, tolerance));
            } else {
                new NearPairs(points, tolerance).paired().forEach(point -> matched.set(point.position()));
            }
        }
        return new Unmatched(
                unmatched(rows, 0, expected.size(), matched), unmatched(rows, expected.size(), rows.size(), matched));
    }

    private static List<@Nullable Object> unmatched(List<@Nullable Object> rows, int from, int to, BitSet matched) {
        List<@Nullable Object> rest = new ArrayList<>();
        IntStream.range(from, to).filter(i -> !matched.get(i)).forEach(i -> rest.add(rows.get(i)));
        return rest;
    }

    private static List<Group> byShape(List<@Nullable Object> rows, int expected) {
        List<Map<String, @Nullable Object>> cells = rows.stream().map(Cells::of).toList();
        Map<@Nullable Object, List<Integer>> alike = new HashMap<>();
        for (int i = 0; i < cells.size(); i++) {
            alike.computeIfAbsent(Cells.shape(cells.get(i)), shape -> new ArrayList<>())
                    .add(i);
        }
        List<Group> groups = new ArrayList<>();
        alike.forEach((shape, positions) -> {
            List<Point> points = new ArrayList<>();
            for (int position : positions) {
                List<Number> numbers = new ArrayList<>();
                Cells.addNumbers(cells.get(position), shape, numbers);
                points.add(new Point(position, position < expected, numbers));
            }
            groups.add(new Group(points, 0));
        });
        return groups;
    }

    private static List<Group> cut(Group group, Tolerance tolerance) {
        int axis = group.axis();
        boolean isExact =
                group.points().stream().allMatch(point -> point.numbers().get(axis) instanceof BigDecimal);
        Comparator<Point> order = isExact
                ? Comparator.comparing(point -> (BigDecimal) point.numbers().get(axis))
                : Comparator.comparingDouble(point -> point.at(axis));
        List<Point> sorted = group.points().stream().sorted(order).toList();
        List<Group> parts = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= sorted.size(); end++) {
            if (end == sorted.size()
                    || (isExact
                            ? order.compare(sorted.get(end - 1), sorted.get(end)) != 0
                            : !tolerance.accepts(
                                    sorted.get(end - 1).at(axis),
                                    sorted.get(end).at(axis)))) {
                parts.add(new Group(sorted.subList(start, end), axis + 1));
                start = end;
            }
        }
        return parts;
    }
}
