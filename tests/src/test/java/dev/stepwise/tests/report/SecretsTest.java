package dev.stepwise.tests.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.log.Messages;
import dev.stepwise.core.log.Secrets;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:sqlserver://db;UID=reader;PWD=hunter2",
                "jdbc:sqlserver://db;pwd={a b;hunter2}",
                "jdbc:oracle:thin:reader/hunter2@db:1521:main",
                "jdbc:oracle:thin:reader/\"a @ hunter2\"@//db/main",
                "jdbc:postgresql://reader:hunter2@db/main",
                "jdbc:db2://db/main:sslPassphrase=hunter2;",
            })
    void noPartOfAJdbcLoginIsInAPlanOrAMessage(String url) {
        assertThat(Secrets.inPlan("+- Scan Relation(" + url + ") [id#1]\nFilter"))
                .doesNotContain("hunter2")
                .contains("Scan Relation(jdbc:", "\nFilter");
        assertThat(Messages.firstLine(new SQLException("No suitable driver for " + url)))
                .doesNotContain("hunter2")
                .startsWith("No suitable driver");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Server=db;PWD=hunter2", "reader/hunter2@db", "sasl.jaas.config -> hunter2"})
    void norIsOneThatAConnectorPrintsByItself(String login) {
        assertThat(Secrets.inPlan("BatchScan table " + login))
                .doesNotContain("hunter2")
                .startsWith("BatchScan table ");
    }
}
