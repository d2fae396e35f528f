package dev.stepwise.testkit;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.DefaultConfiguration;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;

/** Silences Spark in a project that has not configured its logging. A failure still reaches the test as an exception. */
final class QuietLogs {
    private QuietLogs() {}

    static void unlessConfigured() {
        if (LogManager.getContext(false) instanceof LoggerContext context
                && context.getConfiguration() instanceof DefaultConfiguration) {
            var logs = ConfigurationBuilderFactory.newConfigurationBuilder();
            context.reconfigure(logs.add(logs.newAppender("console", "Console").addAttribute("target", "SYSTEM_ERR"))
                    .add(logs.newRootLogger(Level.FATAL).add(logs.newAppenderRef("console")))
                    .add(logs.newLogger("dev.stepwise", Level.WARN))
                    .build());
        }
    }
}
