package dev.stepwise.core.log;

import com.google.common.cache.CacheBuilder;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each warning once, remembering a bounded number of them. */
public final class Warnings {
    private static final Logger LOG = LoggerFactory.getLogger("dev.stepwise");
    private static final int REMEMBERED = 1000;

    private final Map<String, Boolean> logged = CacheBuilder.newBuilder()
            .maximumSize(REMEMBERED)
            .<String, Boolean>build()
            .asMap();

    public void once(String warning) {
        once(warning, null);
    }

    public void once(String warning, @Nullable Throwable cause) {
        if (logged.putIfAbsent(warning, true) == null) {
            LOG.warn(warning, cause);
        }
    }
}
