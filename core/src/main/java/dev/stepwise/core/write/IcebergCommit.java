package dev.stepwise.core.write;

import dev.stepwise.core.table.IcebergTransaction;
import dev.stepwise.core.write.WriteRequest.Operation;
import dev.stepwise.core.write.catalog.CatalogTables;
import dev.stepwise.core.write.size.Arranged;
import dev.stepwise.core.write.value.StoredColumns;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;

/** A write to an Iceberg table, which finds other writers by the snapshot that it had when the write began. */
record IcebergCommit(SparkSession spark, Operation operation, Optional<CatalogTables.Facts> existing)
        implements TableCommit {
    private static final double ONE_FILE = 1.5;
    private static final int UNCOMPRESSED = 4;

    @Override
    public Map<String, String> options(Arranged rows, StoredColumns stored) {
        // Iceberg counts buffered rows uncompressed, so it would cut a small file in two that is planned as one.
        long limit = rows.bytesPerFile() * (Collections.max(rows.files()) < ONE_FILE ? UNCOMPRESSED : 1);
        Map<String, String> options =
                new HashMap<>(Map.of("distribution-mode", "none", "target-file-size-bytes", Long.toString(limit)));
        if (existing.isPresent() && operation.replaces()) {
            options.put("isolation-level", "serializable");
            existing.get().snapshot().ifPresent(id -> options.put("validate-from-snapshot-id", id));
        }
        return options;
    }

    @Override
    public Map<String, String> fileDefaults() {
        return Map.of("compression", "zstd");
    }

    /** A merge reads the table, which Iceberg does not allow within a transaction. */
    @Override
    public boolean addsColumns() {
        return operation != Operation.MERGE;
    }

    @Override
    public void run(String table, StoredColumns stored, Statement statement) throws AnalysisException, IOException {
        if (stored.added().isEmpty()) {
            statement.into(table);
            return;
        }
        IcebergTransaction transaction = CatalogTables.addingColumns(spark, table, stored.added());
        statement.onView(transaction.table());
        transaction.commit();
        spark.catalog().refreshTable(table);
    }

    /** Iceberg has one exception for all that it validates. */
    @Override
    public boolean isConflict(RuntimeException failure) {
        return String.valueOf(failure.getMessage()).matches("(?s)Found (new )?conflicting.*");
    }

    @Override
    public List<String> dataFiles(SparkSession session, String table) {
        return session.table(table + ".data_files").select("file_path").collectAsList().stream()
                .map(row -> row.getString(0))
                .toList();
    }
}
