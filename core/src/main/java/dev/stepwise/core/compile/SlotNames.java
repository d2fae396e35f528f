package dev.stepwise.core.compile;

import static org.apache.spark.sql.functions.col;

import dev.stepwise.core.plan.expr.Slot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Gives every slot of a plan a name of its own, so that no column is ever ambiguous or quoted. */
final class SlotNames {
    private final Map<Slot, String> names = new HashMap<>();

    Map<Slot, String> all() {
        return Map.copyOf(names);
    }

    Dataset<Row> renamed(Dataset<Row> rows, List<Slot> slots) {
        return rows.toDF(slots.stream().map(this::name).toArray(String[]::new));
    }

    Column column(Slot slot) {
        return col(name(slot));
    }

    String name(Slot slot) {
        int next = names.size();
        return names.computeIfAbsent(slot, s -> s.name().replaceAll("[^A-Za-z0-9]", "_") + "_" + next);
    }
}
