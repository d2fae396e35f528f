package dev.stepwise.core.report;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.plan.Quantities;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Lays the steps out as a tree, sources above and the result below. The sizes of a box are those of the page's template. */
record StepGraph(int width, int height, List<Box> boxes, List<Edge> edges) {
    private static final int BOX_WIDTH = 190;
    private static final int BOX_HEIGHT = 44;
    private static final int COLUMN = 206;
    private static final int ROW = 66;
    private static final int LONGEST_NAME = 26;

    record Box(int id, int x, int y, String name, String shortName, String facts, String style) {}

    record Edge(int fromX, int fromY, int toX, int toY, int bendY) {}

    private record Place(double column, int depth) {}

    static StepGraph of(Report report) {
        List<ReportedStep> steps = report.steps();
        int[] depths = new int[steps.size()];
        for (int i = steps.size() - 1; i >= 0; i--) {
            for (int input : steps.get(i).inputs()) {
                depths[input] = Math.max(depths[input], depths[i] + 1);
            }
        }
        List<Place> places = new ArrayList<>();
        Map<Integer, Double> taken = new HashMap<>();
        for (int i = 0; i < steps.size(); i++) {
            // As far left as its row allows, and under its inputs.
            double wanted = steps.get(i).inputs().stream()
                    .mapToDouble(input -> places.get(input).column())
                    .average()
                    .orElse(0);
            double free = IntStream.rangeClosed(0, depths[i])
                    .mapToDouble(depth -> taken.getOrDefault(depth, -1.0) + 1)
                    .max()
                    .orElse(0);
            double column =
                    steps.get(i).inputs().isEmpty() ? free : Math.max(wanted, taken.getOrDefault(depths[i], -1.0) + 1);
            taken.put(depths[i], column);
            places.add(new Place(column, depths[i]));
        }
        int deepest = Arrays.stream(depths).max().orElse(0);
        List<Box> boxes = IntStream.range(0, steps.size())
                .mapToObj(i -> box(
                        i,
                        report,
                        (int) (places.get(i).column() * COLUMN),
                        (deepest - places.get(i).depth()) * ROW))
                .toList();
        List<Edge> edges = boxes.stream()
                .flatMap(to -> steps.get(to.id()).inputs().stream()
                        .map(boxes::get)
                        .map(from -> new Edge(
                                from.x() + BOX_WIDTH / 2,
                                from.y() + BOX_HEIGHT,
                                to.x() + BOX_WIDTH / 2,
                                to.y(),
                                to.y() - (ROW - BOX_HEIGHT) / 2)))
                .toList();
        return new StepGraph(
                boxes.stream().mapToInt(Box::x).max().orElse(0) + BOX_WIDTH + 4,
                deepest * ROW + BOX_HEIGHT + 4,
                boxes,
                edges);
    }

    private static Box box(int id, Report report, int x, int y) {
        ReportedStep step = report.steps().get(id);
        String facts = Stream.concat(
                        step.actual().map(actual -> Quantities.rows((double) actual.rows())).stream(),
                        step
                                .join()
                                .map(strategy -> strategy.isBroadcast()
                                        ? "broadcast"
                                        : strategy.isHash() ? "hash" : "sort-merge")
                                .stream())
                .collect(joining(" · "));
        String style = report.slowest().equals(Optional.of(step))
                ? "slowest"
                : step.flags().isEmpty() ? "plain" : "flagged";
        return new Box(id, x, y, step.name(), StringUtils.abbreviate(step.name(), LONGEST_NAME), facts, style);
    }
}
