package dev.stepwise.core.io;

import dev.stepwise.core.plan.Location;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.schema.Binder;
import dev.stepwise.core.stats.Profile;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * An opened table.
 *
 * @param rows as {@link Binder} gives them
 * @param textBytes the size of the files, if they are uncompressed text
 * @param known estimates that came with the rows, so that they need no pre-pass
 */
public record Source(Dataset<Row> rows, OptionalLong textBytes, Optional<Profile> known) {

    static Source bound(Dataset<?> data, TableSpec table, Location location) {
        return new Source(Binder.bind(data, table, location.describe()), OptionalLong.empty(), Optional.empty());
    }

    public SparkSession spark() {
        return rows.sparkSession();
    }

    public boolean hasPlainStrings() {
        return !rows.schema()
                .existsRecursively(type -> type instanceof StringType && !type.equals(DataTypes.StringType));
    }
}
