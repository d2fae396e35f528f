package dev.stepwise.core.io;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.RowEncoders;
import dev.stepwise.core.plan.Location;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.schema.Binder;
import dev.stepwise.core.schema.SparkValues;
import dev.stepwise.core.stats.Profile;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A location that can be opened. */
public interface Input extends Location {

    /** Throws a {@link QueryException} that lists every mismatch with the table. */
    Source open(SparkSession spark, TableSpec table);

    /** Parquet files, folders or globs. */
    record Parquet(List<String> paths) implements Input {
        @Override
        public Source open(SparkSession spark, TableSpec table) {
            return Source.bound(spark.read().parquet(paths.toArray(String[]::new)), table, this);
        }

        @Override
        public String describe() {
            return String.join(", ", paths);
        }
    }

    /** A table or view in the session's catalog. */
    record Catalog(String name) implements Input {
        @Override
        public Source open(SparkSession spark, TableSpec table) {
            return Source.bound(spark.table(name), table, this);
        }

        @Override
        public String describe() {
            return "catalog table " + name;
        }
    }

    /** A Dataset, with estimates if Stepwise made it. */
    record Existing(Dataset<?> data, Optional<Profile> known) implements Input {
        @Override
        public Source open(SparkSession spark, TableSpec table) {
            if (data.isStreaming()) {
                throw new QueryException("table " + table.name()
                        + " is bound to a streaming Dataset; bind each micro-batch inside foreachBatch instead");
            }
            return new Source(Binder.bind(data, table, describe()), OptionalLong.empty(), known);
        }

        @Override
        public String describe() {
            return "the Dataset";
        }
    }

    /** Objects of the table's class. */
    record InMemory(List<?> objects) implements Input {
        @Override
        public Source open(SparkSession spark, TableSpec table) {
            List<Row> rows = objects.stream()
                    .map(object -> (Row) SparkValues.toSpark(object, table.row(), table.name()))
                    .toList();
            return Source.bound(spark.createDataset(rows, RowEncoders.rows(table.row())), table, this);
        }

        @Override
        public String describe() {
            return "the list";
        }
    }
}
