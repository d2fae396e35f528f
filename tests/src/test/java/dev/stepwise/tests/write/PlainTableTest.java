package dev.stepwise.tests.write;

import static dev.stepwise.tests.write.EntryTable.ENTRY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.query.Writing;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.testkit.LocalSpark;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LocalSpark.class)
class PlainTableTest extends Operations {
    private final SparkSession spark;

    PlainTableTest(SparkSession spark) {
        spark.conf().set("spark.sql.shuffle.partitions", 2);
        this.spark = spark;
    }

    @AfterEach
    void drop() {
        spark.sql("DROP TABLE IF EXISTS log");
    }

    @Override
    SparkSession spark() {
        return spark;
    }

    @Override
    Sink sink() {
        return Sink.table("log");
    }

    @Override
    Binding<EntryCols> stored() {
        return ENTRY.catalog("log");
    }

    @Test
    void anExistingTableKeepsItsOwnColumnsAndPartitions() {
        spark.sql("CREATE TABLE log (TEXT STRING, id DECIMAL(20, 0), DAY INT) USING orc PARTITIONED BY (DAY)");

        stepwise().write(Log.days("old", 1, 2), sink(), Writing::append);
        stepwise().write(Log.days("new", 2), sink(), w -> w.replacePartitions(e -> e.day.ge(2)));

        assertThat(spark.table("log").collectAsList())
                .map(Row::toString)
                .containsExactlyInAnyOrder("[old,1,1]", "[new,2,2]");
    }
}
