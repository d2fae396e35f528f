package dev.stepwise.tests.tables;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PageTable.PAGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(LocalSpark.class)
class JdbcTest {
    private static final String URL = "jdbc:h2:mem:pages";
    private static final Map<String, String> LOGIN = Map.of("user", "reader", "password", "hunter2");

    private static Connection database(int pages) throws SQLException {
        Connection connection = DriverManager.getConnection(URL, "reader", "hunter2");
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE pages AS SELECT CAST(x AS INT) id, 'section' || x section, x unused FROM SYSTEM_RANGE(1, "
                            + pages + ")");
            statement.execute("SET QUERY_STATISTICS TRUE");
        }
        return connection;
    }

    /** The most rows that each query of the table has given. */
    private static Map<String, Long> queries(Connection database) throws SQLException {
        Map<String, Long> queries = new HashMap<>();
        try (Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT sql_statement, max_row_count FROM INFORMATION_SCHEMA.QUERY_STATISTICS")) {
            while (rows.next()) {
                queries.put(rows.getString(1), rows.getLong(2));
            }
        }
        return queries;
    }

    @Test
    void theDatabaseFiltersAndPrunesAndIsNotReadWholeToPlan(Stepwise stepwise) throws SQLException {
        try (Connection database = database(50_000)) {
            var pages = PAGE.jdbc(URL, "pages", LOGIN);
            var query = from(pages)
                    .where(g -> g.section.eq("section7"))
                    .join(pages)
                    .on((a, b) -> a.id.eq(b.id).and(b.id.lt(9)))
                    .select((a, b) -> row(a.id));

            assertThat(Results.lines(stepwise, query)).containsExactly("7");
            assertThat(queries(database).values()).contains(10_001L).allMatch(rows -> rows <= 10_001);
            assertThat(queries(database).keySet())
                    .anyMatch(sql -> sql.startsWith("SELECT \"ID\" FROM") && sql.contains("'section7'"));
        }
    }

    @Test
    void tenRowsAreBroadcast(SparkSession spark, @TempDir Path folder) throws SQLException {
        try (Connection database = database(10)) {
            var query = from(HIT)
                    .join(PAGE.jdbc(URL, "pages", LOGIN))
                    .on((h, g) -> h.pageId.eq(g.id))
                    .select((h, g) -> row(h.id, g.section));

            FinalPlan plan = FinalPlan.run(Traffic.on(spark, folder).dataFrame(query));

            assertThat(plan.all(BroadcastHashJoinExec.class)).hasSize(1);
            assertThat(plan.shuffledRows()).isLessThanOrEqualTo(10);
            assertThat(queries(database).values()).contains(10L);
        }
    }

    @Test
    void aFailureShowsNoPassword(Stepwise stepwise) {
        var pages = PAGE.jdbc("jdbc:h2:mem:absent;PASSWORD=hunter2;NO_SUCH_SETTING", "pages", Map.of());

        assertThatThrownBy(() -> stepwise.list(pages))
                .hasMessageContaining("cannot read table page from the jdbc source")
                .satisfies(failure -> assertThat(Throwables.getStackTraceAsString(failure) + pages)
                        .doesNotContain("hunter2"));
    }
}
