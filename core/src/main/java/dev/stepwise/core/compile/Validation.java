package dev.stepwise.core.compile;

import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.TableSpec;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Checks every row of a source against its table class, in one pass. */
public final class Validation {
    private Validation() {}

    /** A sentence for each column that holds what its declaration forbids. */
    public static List<String> breaches(Dataset<Row> bound, TableSpec table) {
        List<Field> fields = table.row().fields();
        Column[] counts = IntStream.range(0, fields.size())
                .mapToObj(i -> functions.count_if(Failures.invalid(
                                functions.col(bound.columns()[i]),
                                fields.get(i).type(),
                                fields.get(i).nullable())
                        .orElse(functions.lit(false))))
                .toArray(Column[]::new);
        Row found = bound.select(counts).head();
        return IntStream.range(0, fields.size())
                .filter(i -> found.getLong(i) > 0)
                .mapToObj(i -> "column " + table.name() + "." + fields.get(i).column() + " is not a "
                        + (fields.get(i).nullable() ? "" : "non-null ")
                        + fields.get(i).type() + " in " + found.getLong(i) + " row(s)")
                .toList();
    }
}
