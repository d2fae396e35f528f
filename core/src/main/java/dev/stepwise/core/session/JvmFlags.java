package dev.stepwise.core.session;

import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import dev.stepwise.core.QueryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Without its {@code --add-opens}, Spark fails late and obscurely: on the first date that is collected, say. */
public final class JvmFlags {
    private JvmFlags() {}

    /** Throws a {@link QueryException} that lists the flags, if this JVM lacks them. */
    public static void require() {
        Module base = Object.class.getModule();
        Module own = JvmFlags.class.getModule();
        if (!base.isOpen("java.nio", own)
                || !base.isExported("sun.nio.ch", own)
                || !base.isExported("sun.util.calendar", own)) {
            throw new QueryException(
                    "This JVM lacks the flags that Spark needs. spark-submit sets them; elsewhere, give them to java, or to Surefire as its argLine:\n"
                            + flags());
        }
    }

    private static String flags() {
        try {
            return Resources.readLines(
                            Resources.getResource(JvmFlags.class, "spark-jvm.options"), StandardCharsets.UTF_8)
                    .stream()
                    .filter(line -> line.startsWith("-"))
                    .collect(joining("\n"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
