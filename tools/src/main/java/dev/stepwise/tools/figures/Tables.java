package dev.stepwise.tools.figures;

import com.google.common.base.Splitter;
import dev.stepwise.core.QueryException;
import dev.stepwise.tools.timing.Comparison;
import dev.stepwise.tools.timing.Measurement;
import dev.stepwise.tools.timing.Measurements;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Markdown tables of the JSON files in one folder. */
record Tables(Path folder) {
    private static final String OWN = "stepwise";

    /** A row for each case, with each mode's wall time and, in brackets, its task time. What only this suite measures follows, for each mode that has it. */
    String cases(String name) {
        Measurements all = read(name);
        if (all.cases().isEmpty()) {
            throw new QueryException(name + ".json has no case");
        }
        List<Measurement> own = all.finished(OWN);
        Map<String, Function<Measurement, String>> ofStepwise = new LinkedHashMap<>();
        String digits = own.stream().anyMatch(run -> run.wall() < 0.25) ? "%.3f" : "%.2f";
        if (own.stream().anyMatch(run -> run.prepassSeconds() != null)) {
            ofStepwise.put("its pre-pass", run -> number(digits, run.prepassSeconds()));
        }
        if (own.stream().anyMatch(run -> !run.rewrites().isEmpty())) {
            ofStepwise.put("its rewrites", run -> String.join(", ", run.rewrites()));
        }
        List<String> details = all.modes().stream()
                .flatMap(mode -> all.finished(mode).stream())
                .flatMap(run -> run.details().keySet().stream())
                .distinct()
                .toList();
        return table(
                Stream.of(
                                Stream.of("case"),
                                all.modes().stream().map(mode -> "`" + mode + "`"),
                                ofStepwise.keySet().stream(),
                                details.stream())
                        .flatMap(part -> part)
                        .toList(),
                all.cases().stream()
                        .map(one -> Stream.of(
                                        Stream.of(one),
                                        all.modes().stream()
                                                .map(mode -> all.of(one, mode)
                                                        .map(run -> times(run, digits))
                                                        .orElse("")),
                                        ofStepwise.values().stream()
                                                .map(cell -> all.of(one, OWN)
                                                        .map(cell)
                                                        .orElse("")),
                                        details.stream()
                                                .map(key -> all.modes().stream()
                                                        .flatMap(mode -> all.of(one, mode).stream())
                                                        .flatMap(run -> Stream.ofNullable(
                                                                run.details().get(key)))
                                                        .collect(Collectors.joining(" / "))))
                                .flatMap(part -> part)
                                .toList()));
    }

    /** Each line reads {@code TITLE | FILE | MODE | BASELINE}, and may end in {@code | held aside}. */
    String speedUps(List<String> lines) {
        return table(
                List.of(
                        "suite",
                        "mode",
                        "baseline",
                        "cases",
                        "wall time",
                        "task time",
                        "JVM time",
                        "total seconds",
                        "clearly slower"),
                lines.stream().map(this::speedUp));
    }

    private List<String> speedUp(String line) {
        List<String> parts = Splitter.on('|').trimResults().splitToList(line);
        if (parts.size() != 4 && !(parts.size() == 5 && parts.get(4).equals("held aside"))) {
            throw new QueryException("'" + line + "' must read TITLE | FILE | MODE | BASELINE");
        }
        Comparison all = read(parts.get(1))
                .compare(parts.get(2), parts.get(3))
                .only(run -> parts.size() == 4 || run.heldAside());
        Comparison cases = all.withoutControls();
        if (cases.pairs().isEmpty()) {
            throw new QueryException(parts.get(1) + ".json has no case that both " + parts.get(2) + " and "
                    + parts.get(3) + " finished");
        }
        List<String> slower = all.clearlySlower();
        return List.of(
                parts.get(0),
                "`" + parts.get(2) + "`",
                "`" + parts.get(3) + "`",
                Integer.toString(cases.pairs().size()),
                factor(cases.speedUp(Measurement::seconds)),
                factor(cases.speedUp(Measurement::taskSeconds)),
                factor(cases.speedUp(Measurement::jvmSeconds)),
                number("%.0f", cases.total(Comparison.Pair::own)) + " for "
                        + number("%.0f", cases.total(Comparison.Pair::baseline)),
                slower.isEmpty() ? "none" : slower.size() > 5 ? slower.size() + " cases" : String.join(", ", slower));
    }

    private Measurements read(String name) {
        return Measurements.read(folder.resolve(name + ".json"));
    }

    private static String times(Measurement run, String digits) {
        if (run.seconds() == null) {
            return run.timedOut() ? "timed out" : "failed";
        }
        return number(digits, run.seconds())
                + (run.taskSeconds() == null || run.taskSeconds() == 0 ? "" : number(" (%.1f)", run.taskSeconds()));
    }

    private static String factor(OptionalDouble speedUp) {
        return speedUp.isEmpty() ? "" : number("%.2f×", speedUp.getAsDouble());
    }

    private static String number(String format, @Nullable Double value) {
        return value == null ? "" : String.format(Locale.ROOT, format, value);
    }

    private static String table(List<String> headings, Stream<List<String>> rows) {
        return row(headings) + "|" + "---|".repeat(headings.size()) + "\n"
                + rows.map(Tables::row).collect(Collectors.joining());
    }

    private static String row(List<String> cells) {
        return cells.stream().map(cell -> cell.replace("|", "\\|")).collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
