package dev.stepwise.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Starts JVMs on loopback, each with a log in {@code target/logs}, and ends them all with whatever they have started. */
final class Jvms implements AutoCloseable {
    static final Path SPARK_HOME = Path.of("target/spark").toAbsolutePath();
    static final String SPARK = SPARK_HOME + "/jars/*";
    static final String SUBMIT = "org.apache.spark.deploy.SparkSubmit";

    private static final Duration PATIENCE = Duration.ofMinutes(4);

    record Jvm(Process process, Path log) {
        String output() throws IOException {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        }

        String await(String words) throws Exception {
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (process.isAlive() && System.nanoTime() < deadline && !output().contains(words)) {
                Thread.sleep(20);
            }
            assertThat(output()).contains(words);
            return output();
        }

        String succeed() throws Exception {
            assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0)
                    .as(output())
                    .isTrue();
            return output();
        }
    }

    private final Path folder;
    private final List<Process> started = new ArrayList<>();

    Jvms(Path folder) throws IOException {
        this.folder = folder;
        // By this file a worker knows a distribution from a source tree.
        Files.writeString(SPARK_HOME.resolve("RELEASE"), "");
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    Jvm start(String name, String classPath, String... rest) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "@" + Path.of("../../spark-jvm.options").toAbsolutePath(),
                "-cp",
                classPath));
        command.addAll(List.of(rest));
        return startProgram(name, command, Map.of("SPARK_HOME", SPARK_HOME.toString(), "SPARK_SCALA_VERSION", "2.13"));
    }

    /** Of a program that starts its JVM itself. */
    Jvm startProgram(String name, List<String> command, Map<String, String> environment) throws IOException {
        Path log = Files.createDirectories(Path.of("target/logs")).resolve(name + ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        builder.environment()
                .putAll(Map.of(
                        "SPARK_LOCAL_IP",
                        "127.0.0.1",
                        "SPARK_LOCAL_HOSTNAME",
                        "127.0.0.1",
                        "SPARK_LOCAL_DIRS",
                        folder.toString(),
                        "JAVA_HOME",
                        System.getProperty("java.home")));
        started.add(builder.start());
        return new Jvm(started.get(started.size() - 1), log);
    }

    @Override
    public void close() {
        List<ProcessHandle> all = started.stream()
                .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
                .toList();
        all.forEach(ProcessHandle::destroyForcibly);
        all.forEach(process ->
                process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join());
    }
}
