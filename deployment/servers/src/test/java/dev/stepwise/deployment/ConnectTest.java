package dev.stepwise.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectTest {
    @Test
    void aThinClientSamplesHintsAndRewrites(@TempDir Path folder) throws Exception {
        try (Jvms jvms = new Jvms(folder)) {
            int port = Jvms.freePort();
            jvms.start(
                            "connect-server",
                            Jvms.SPARK,
                            Jvms.SUBMIT,
                            "--master",
                            "local[2]",
                            "--conf",
                            "spark.ui.enabled=false",
                            "--conf",
                            "spark.connect.grpc.binding.address=127.0.0.1",
                            "--conf",
                            "spark.connect.grpc.binding.port=" + port,
                            "--class",
                            "org.apache.spark.sql.connect.service.SparkConnectServer",
                            "spark-internal")
                    .await("Spark Connect server started");
            Path client = Path.of("../client/target").toAbsolutePath();

            String output = jvms.start(
                            "connect-client",
                            client.resolve("client.jar")
                                    + File.pathSeparator
                                    + Files.readString(client.resolve("classpath.txt")),
                            "dev.stepwise.deployment.client.ConnectClient",
                            "sc://127.0.0.1:" + port,
                            folder.toString())
                    .succeed();

            assertThat(output).contains("from a sample", "aggregate before the join");
        }
    }
}
