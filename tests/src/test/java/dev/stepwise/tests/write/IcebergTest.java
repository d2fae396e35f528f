package dev.stepwise.tests.write;

import static dev.stepwise.tests.write.EntryTable.ENTRY;

import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Sink;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("iceberg")
class IcebergTest extends TransactionalOperations {
    @Override
    Map<String, Object> options() {
        return Map.of(
                "spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.lake.type", "hadoop",
                "spark.sql.catalog.lake.warehouse", folder.resolve("lake").toString());
    }

    @Override
    Sink sink() {
        return Sink.table("lake.db.log", "iceberg");
    }

    @Override
    Binding<EntryCols> stored() {
        return ENTRY.catalog("lake.db.log");
    }
}
