package dev.stepwise.tools.timing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** Lets the modes take turns at going first, since whichever goes first warms the JIT compiler and the file cache for the others. Every other round runs backwards, so that no mode always follows the same one. */
public final class Turns {
    private final int runs;
    private int first;

    public Turns(int runs) {
        this.runs = runs;
    }

    /** The runs of each mode, in the modes' own order. A mode that has failed is not run again. */
    public <M, R> Map<M, List<R>> take(List<M> modes, Function<M, R> run, Predicate<R> hasFailed) {
        Map<M, List<R>> done = new LinkedHashMap<>();
        modes.forEach(mode -> done.put(mode, new ArrayList<>()));
        for (int round = 0; round < runs; round++) {
            List<Map.Entry<M, List<R>>> order = new ArrayList<>(done.entrySet());
            int turn = first + round;
            Collections.rotate(order, -(turn / 2));
            if (turn % 2 == 1) {
                Collections.reverse(order);
            }
            for (Map.Entry<M, List<R>> mode : order) {
                if (mode.getValue().stream().noneMatch(hasFailed)) {
                    mode.getValue().add(run.apply(mode.getKey()));
                }
            }
        }
        first++;
        return done;
    }

    /** Each mode's median run. */
    public <M> List<Measurement> medians(List<M> modes, Function<M, Measurement> run) {
        return take(modes, run, measurement -> measurement.error() != null).values().stream()
                .map(Measurement::median)
                .toList();
    }
}
