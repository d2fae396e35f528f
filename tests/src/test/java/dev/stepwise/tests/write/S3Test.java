package dev.stepwise.tests.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Needs {@code moto_server} on the path. */
@Tag("servers")
class S3Test extends StoreOperations {
    private static Server server;

    S3Test(SparkSession spark) {
        super(
                spark,
                "s3a://lake",
                Map.of(
                        "fs.s3a.endpoint", "http://127.0.0.1:" + server.port(),
                        "fs.s3a.endpoint.region", "us-east-1",
                        "fs.s3a.path.style.access", "true",
                        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                        "fs.s3a.access.key", "test",
                        "fs.s3a.secret.key", "test",
                        "fs.s3a.input.stream.type", "classic"));
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        int port = Server.freePort();
        server = Server.start(
                folder,
                port,
                List.of("moto_server", "--host", "127.0.0.1", "--port", Integer.toString(port)),
                () -> new Socket(InetAddress.getLoopbackAddress(), port));
        HttpRequest createBucket = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/lake"))
                .PUT(HttpRequest.BodyPublishers.noBody())
                .build();
        assertThat(HttpClient.newHttpClient()
                        .send(createBucket, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(200);
    }

    @AfterAll
    static void stop() {
        server.close();
    }
}
