package dev.stepwise.core.engine;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.Source;
import dev.stepwise.core.plan.Location;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.type.TableSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The opened sources of one query. A location that is scanned several times is opened once. */
final class Sources implements Function<Scan, Source> {
    private record Key(TableSpec table, Optional<Location> location) {}

    private final Map<Key, Source> opened = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    Sources(SparkSession spark, Step plan, Map<TableSpec, Input> bindings) {
        Set<Key> tried = new HashSet<>();
        for (Step step : Plans.steps(plan)) {
            if (step instanceof Scan scan && tried.add(key(scan))) {
                open(spark, scan, scan.location().map(Input.class::cast).orElse(bindings.get(scan.table())));
            }
        }
    }

    private void open(SparkSession spark, Scan scan, @Nullable Input input) {
        String site = scan.label().site() + ": ";
        if (input == null) {
            problems.add(
                    site + "table " + scan.table().name()
                            + " is not bound to data; read it from a binding such as parquet(path), or give that binding to Stepwise.with(...)");
            return;
        }
        try {
            opened.put(key(scan), input.open(spark, scan.table()));
        } catch (QueryException e) {
            problems.add(site + e.getMessage());
        } catch (Exception e) {
            // Spark throws checked exceptions without declaring them.
            problems.add(site + "cannot read table " + scan.table().name() + " from " + input.describe() + ": "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }

    List<String> problems() {
        return problems;
    }

    @Override
    public Source apply(Scan scan) {
        return requireNonNull(opened.get(key(scan)));
    }

    private static Key key(Scan scan) {
        return new Key(scan.table(), scan.location());
    }
}
