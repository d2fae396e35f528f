package dev.stepwise.core.io;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Messages;
import dev.stepwise.core.log.Secrets;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.session.Sessions;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Whatever one of Spark's data sources gives for these options and paths. */
public record FormatInput(String format, Map<String, String> options, List<String> paths) implements Input {
    @Override
    public OpenedTable open(Reading reading) {
        // Spark would take a database's zoneless timestamps for instants.
        boolean zoneless = format.equals("jdbc")
                && reading.fields().stream().anyMatch(field -> field.type() == Type.Atom.DATE_TIME);
        Dataset<Row> rows;
        try {
            DataFrameReader reader = reading.spark()
                    .read()
                    .format(format)
                    .options(zoneless ? Map.of("preferTimestampNTZ", "true") : Map.<String, String>of())
                    .options(options);
            Supplier<Dataset<Row>> load = () -> reader.load(paths.toArray(String[]::new));
            rows = Sessions.isRemote(reading.spark()) ? load.get() : WholeReads.ofFormat(reading.spark(), this, load);
        } catch (Exception e) {
            // Without the cause, whose message may hold a password.
            throw new QueryException("cannot read table " + reading.table().name() + " from " + describe() + ": "
                    + Secrets.hidden(Messages.firstLine(e), options));
        }
        return new OpenedTable(reading.bound(rows, describe()));
    }

    @Override
    public String describe() {
        return "the " + format + " source" + (paths.isEmpty() ? "" : " " + Secrets.paths(paths));
    }

    @Override
    public String toString() {
        return describe();
    }
}
