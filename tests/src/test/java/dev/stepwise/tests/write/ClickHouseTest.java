package dev.stepwise.tests.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.query.Writing;
import dev.stepwise.dsl.table.Sink;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs {@code clickhouse-server} on the path. */
@Tag("servers")
class ClickHouseTest extends DatabaseOperations {
    private static Server server;

    ClickHouseTest(SparkSession spark) {
        super(spark, url(server.port()));
    }

    private static String url(int port) {
        return "jdbc:clickhouse://127.0.0.1:" + port + "/default?compress=0";
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        int port = Server.freePort();
        Path config = Files.writeString(folder.resolve("config.xml"), """
                <yandex>
                  <listen_host>127.0.0.1</listen_host><http_port>%d</http_port><path>%s/data/</path>
                  <mark_cache_size>1000000</mark_cache_size><timezone>UTC</timezone><logger><console>1</console><level>warning</level></logger>
                  <users><default>
                    <password/><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>
                  </default></users>
                  <profiles><default/></profiles><quotas><default/></quotas>
                </yandex>""".formatted(port, folder));
        server = Server.start(
                folder,
                port,
                Server.unprivileged(folder, "clickhouse-server", "--config-file=" + config),
                () -> new Socket(InetAddress.getLoopbackAddress(), port));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Override
    String createTable() {
        return "CREATE TABLE log (id Int64, day Int16, text Nullable(String)) ENGINE = MergeTree() ORDER BY id";
    }

    @Test
    void aTableThatStandsForAnotherIsNotReplaced() {
        execute("CREATE TABLE front AS log ENGINE = Buffer(default, log, 1, 0, 0, 0, 0, 0, 0)");

        assertThatThrownBy(() ->
                        stepwise.write(Log.days("new", 3), Sink.jdbc(url, "front", Map.of()), Writing::replaceAll))
                .hasMessageContaining("holds its own rows");
        assertThat(Log.lines(stepwise, stored())).isEqualTo(OLD);
    }

    @Test
    void aNumberThatClickHouseWouldWrapIsRefusedAndNoCopyIsLeft() {
        execute("CREATE TABLE counts (id UInt32, day Int32, text String) ENGINE = MergeTree() ORDER BY id");

        assertThatThrownBy(
                        () -> stepwise.write(Log.days("new", -1), Sink.jdbc(url, "counts", Map.of()), Writing::append))
                .isInstanceOf(QueryException.class);

        assertThat(spark.read().jdbc(url, "counts", new Properties()).count()).isZero();
        assertThat(spark.read()
                        .jdbc(url, "(SELECT name FROM system.tables WHERE name LIKE '%stepwise%')", new Properties())
                        .count())
                .isZero();
    }
}
