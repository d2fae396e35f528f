package dev.stepwise.tests.write;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.dsl.table.Sink;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The database that needs no server. */
@Tag("every-spark")
class H2Test extends DatabaseOperations {
    H2Test(SparkSession spark) {
        super(spark, "jdbc:h2:mem:writes;DB_CLOSE_DELAY=-1;DATABASE_TO_LOWER=TRUE;NON_KEYWORDS=DAY");
    }

    @Override
    String createTable() {
        return "CREATE TABLE log (id BIGINT, day SMALLINT, text VARCHAR(9) CHECK (text <> 'bad'))";
    }

    @Test
    void aReplaceWhoseLastBatchIsRefusedLeavesTheOldRows() {
        assertABrokenConstraintLeavesTheOldRows();
    }

    @Test
    void aTablesNameIsNeverSql() {
        assertThatThrownBy(() -> Sink.jdbc(url, "log; DROP TABLE log", Map.of()))
                .hasMessageContaining("is no table name");
    }
}
