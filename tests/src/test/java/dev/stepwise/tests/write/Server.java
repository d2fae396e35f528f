package dev.stepwise.tests.write;

import dev.stepwise.core.plan.Plans;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A server's process, listening on a free port of the loopback address. */
record Server(Process process, int port) implements AutoCloseable {
    private static final Duration START = Duration.ofSeconds(60);

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Waits until {@code probe} succeeds. The output goes to a file in the folder. */
    static Server start(Path folder, int port, List<String> command, Callable<? extends AutoCloseable> probe)
            throws Exception {
        Path log = folder.resolve("server.log");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        for (Instant end = Instant.now().plus(START); ; Thread.sleep(100)) {
            try {
                probe.call().close();
                return new Server(process, port);
            } catch (Exception e) {
                if (!process.isAlive() || Instant.now().isAfter(end)) {
                    process.destroy();
                    throw new IOException(Files.readString(log), e);
                }
            }
        }
    }

    /** Databases refuse to run as root. */
    static List<String> unprivileged(Path folder, String... command) throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        return System.getProperty("user.name").equals("root")
                ? Plans.concat(
                        List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"), List.of(command))
                : List.of(command);
    }

    @Override
    public void close() {
        process.destroy();
        // ClickHouse waits for its clients' idle connections.
        process.onExit()
                .completeOnTimeout(process, 5, TimeUnit.SECONDS)
                .join()
                .destroyForcibly()
                .onExit()
                .join();
    }
}
