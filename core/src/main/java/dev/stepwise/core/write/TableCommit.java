package dev.stepwise.core.write;

import dev.stepwise.core.write.size.Arranged;
import dev.stepwise.core.write.value.StoredColumns;
import java.io.IOException;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What differs between the formats that commit a write to a table themselves. The defaults are true of Spark's own tables. */
interface TableCommit {
    /** The command that stores the rows. */
    interface Statement {
        /** Runs on the table of this name. */
        void into(String target) throws AnalysisException, IOException;

        /** Runs on a temporary view of a table that has no name, as one within a transaction. */
        default void onView(Dataset<Row> rows) throws AnalysisException, IOException {
            String view = "stepwise_" + UUID.randomUUID().toString().replace("-", "");
            rows.createTempView(view);
            try {
                into(view);
            } finally {
                rows.sparkSession().catalog().dropTempView(view);
            }
        }
    }

    /** That of any table which is neither Delta's nor Iceberg's. */
    record OfSpark(boolean exists) implements TableCommit {
        @Override
        public Map<String, String> options(Arranged rows, StoredColumns stored) {
            // A new table would keep it as a property.
            return exists ? Map.of("maxRecordsPerFile", Long.toString(rows.rowsPerFile())) : Map.of();
        }
    }

    /** Keeps the table, and the session, from arranging the rows again or widening what is replaced. */
    Map<String, String> options(Arranged rows, StoredColumns stored);

    /** How the format writes its files unless the table says otherwise. */
    default Map<String, String> fileDefaults() {
        return Map.of();
    }

    /** Whether it can add columns in one step with the rows. */
    default boolean addsColumns() {
        return false;
    }

    default boolean mayReadTwice(Dataset<Row> result) {
        return false;
    }

    /** The rows as the format's writer gets them. */
    default Dataset<Row> written(Arranged rows) {
        return rows.rows();
    }

    default void run(String table, StoredColumns stored, Statement statement) throws AnalysisException, IOException {
        statement.into(table);
    }

    /** Whether the failure says that another writer came between. */
    default boolean isConflict(RuntimeException failure) {
        return failure instanceof ConcurrentModificationException;
    }

    default List<String> dataFiles(SparkSession spark, String table) {
        return List.of(spark.table(table).inputFiles());
    }
}
