package dev.stepwise.tests.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;
import org.apache.spark.sql.SparkSession;

/** The side effects of a piece of work. */
public final class Observed {
    private Observed() {}

    /** How many Spark jobs it starts. */
    public static int jobs(SparkSession spark, Runnable work) {
        int before = spark.sparkContext().dagScheduler().nextJobId().get();
        work.run();
        return spark.sparkContext().dagScheduler().nextJobId().get() - before;
    }

    /** What Stepwise warns of meanwhile. */
    public static List<String> warnings(Runnable work) {
        List<String> warnings = new CopyOnWriteArrayList<>();
        AbstractAppender appender = new AbstractAppender("observed", null, null, true, Property.EMPTY_ARRAY) {
            @Override
            public void append(LogEvent event) {
                if (event.getLevel().equals(Level.WARN)) {
                    warnings.add(event.getMessage().getFormattedMessage());
                }
            }
        };
        var logger = (org.apache.logging.log4j.core.Logger) LogManager.getLogger("dev.stepwise");
        appender.start();
        logger.addAppender(appender);
        try {
            work.run();
        } finally {
            logger.removeAppender(appender);
        }
        return warnings;
    }
}
