package dev.stepwise.core.write;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.CatalogTables;
import dev.stepwise.core.write.size.TrialFormat;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Replaces data in a catalog's table of plain files as in a folder. Spark's own overwrite deletes the old files before it
 * writes the new.
 */
record PlainTableTarget(FolderTarget folder, String name, StructType schema) implements Target {
    static Target open(
            SparkSession spark,
            Destination.Table table,
            WriteRequest request,
            CatalogTables.Facts facts,
            StructType result,
            List<String> partitions)
            throws IOException {
        CatalogTables.Files files = facts.files().orElseThrow();
        if (!files.isOneFolder()) {
            throw new QueryException("cannot replace or merge in " + table
                    + " safely: it is bucketed, or has partitions outside its folder");
        }
        Map<String, String> options = new HashMap<>(files.options());
        options.putAll(table.options());
        return new PlainTableTarget(
                FolderTarget.open(
                        spark,
                        new Destination.Folder(facts.provider(), facts.location(), options, false),
                        request,
                        result,
                        partitions),
                table.name(),
                facts.schema());
    }

    @Override
    public List<String> partitionColumns() {
        return folder.partitionColumns();
    }

    @Override
    public TrialFormat trials() {
        return folder.trials();
    }

    @Override
    public List<String> commit(Dataset<Row> rows) throws IOException {
        List<String> added = folder.commit(rows.to(schema));
        if (!partitionColumns().isEmpty()) {
            folder.spark().sql("MSCK REPAIR TABLE " + CatalogTables.quoted(folder.spark(), name) + " SYNC PARTITIONS");
        }
        folder.spark().catalog().refreshTable(name);
        return added;
    }

    @Override
    public void close() throws IOException {
        folder.close();
    }
}
