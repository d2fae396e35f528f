package dev.stepwise.samples.bench;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Stepwise against each other mode, over the cases that both finished. Controls are left out. */
final class Summary {
    private Summary() {}

    static List<String> of(List<Measurement> measurements) {
        Map<String, Map<String, Double>> seconds = new LinkedHashMap<>();
        measurements.stream()
                .filter(m -> m.seconds() != null && !m.name().startsWith("control-"))
                .forEach(m -> seconds.computeIfAbsent(m.mode(), mode -> new HashMap<>())
                        .put(m.name(), m.seconds()));
        Map<String, Double> stepwise = seconds.getOrDefault(Mode.STEPWISE.toString(), Map.of());
        List<String> lines = new ArrayList<>();
        seconds.forEach((mode, other) -> {
            Set<String> both = Sets.intersection(other.keySet(), stepwise.keySet());
            if (!mode.equals(Mode.STEPWISE.toString()) && !both.isEmpty()) {
                double theirs = both.stream().mapToDouble(other::get).sum();
                double ours = both.stream().mapToDouble(stepwise::get).sum();
                double logs =
                        both.stream().map(other::get).mapToDouble(Math::log).sum()
                                - both.stream()
                                        .map(stepwise::get)
                                        .mapToDouble(Math::log)
                                        .sum();
                lines.add(String.format(
                        Locale.ROOT,
                        "stepwise against %-8s over %d cases: %.1f s for %.1f s, %.2fx in total, %.2fx by geometric mean",
                        mode,
                        both.size(),
                        ours,
                        theirs,
                        theirs / ours,
                        Math.exp(logs / both.size())));
            }
        });
        List<Measurement> own = measurements.stream()
                .filter(m -> m.mode().equals(Mode.STEPWISE.toString()) && m.error() == null)
                .toList();
        List<String> partly = own.stream()
                .filter(m -> !m.plannedThroughout())
                .map(Measurement::name)
                .toList();
        if (!own.isEmpty()) {
            lines.add("stepwise planned " + (own.size() - partly.size()) + " of " + own.size()
                    + " cases from end to end" + (partly.isEmpty() ? "" : "; not " + String.join(", ", partly)));
        }
        return lines;
    }
}
