package dev.stepwise.core.write.folder;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;

/** A writer's own folder, named after its process, with a file that it touches for as long as it lives. */
final class Claim {
    static final Duration LEASE = Duration.ofMinutes(2);

    private static final String SIGN_OF_LIFE = "alive";
    private static final Pattern NAME = Pattern.compile("(\\d+)@(.*)@[^@]*");

    private final FileSystem files;
    private final Path folder;
    private final ScheduledExecutorService heartbeat =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("stepwise-write")
                    .build());

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the executor.
    Claim(FileSystem files, Path claims) throws IOException {
        this.files = files;
        this.folder = new Path(claims, ProcessHandle.current().pid() + "@" + host() + "@" + UUID.randomUUID());
        files.create(sign(folder)).close();
        long period = LEASE.toMillis() / 12;
        heartbeat.scheduleWithFixedDelay(this::touch, period, period, TimeUnit.MILLISECONDS);
    }

    private static String host() {
        return ManagementFactory.getRuntimeMXBean()
                .getName()
                .replaceFirst("^\\d+@", "")
                .replaceAll("[^\\w.-]", "_");
    }

    private static Path sign(Path claim) {
        return new Path(claim, SIGN_OF_LIFE);
    }

    private void touch() {
        try {
            files.setTimes(sign(folder), System.currentTimeMillis(), -1);
        } catch (IOException e) {
            LoggerFactory.getLogger(Claim.class).debug("A heartbeat failed; the next may not", e);
        }
    }

    Path folder() {
        return folder;
    }

    /** False once another writer has taken this one for dead. */
    boolean holds() throws IOException {
        return files.exists(sign(folder));
    }

    /** Whether another claim's writer may still be at work. One on this host is known to be dead at once. */
    boolean isRivalledBy(Path other) throws IOException {
        Matcher name = NAME.matcher(other.getName());
        if (name.matches()
                && name.group(2).equals(host())
                && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
            return false;
        }
        long now = files.getFileStatus(sign(folder)).getModificationTime();
        try {
            return now - files.getFileStatus(sign(other)).getModificationTime() < LEASE.toMillis();
        } catch (FileNotFoundException givenUp) {
            return false;
        }
    }

    /** From now on the other's writer commits nothing, should it be alive after all. */
    void revoke(Path other) throws IOException {
        files.delete(sign(other), false);
    }

    void release() throws IOException {
        heartbeat.shutdownNow();
        revoke(folder);
    }
}
