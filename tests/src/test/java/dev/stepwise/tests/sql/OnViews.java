package dev.stepwise.tests.sql;

import dev.stepwise.testkit.LocalSpark;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test the {@link Views} in its session. */
@ExtendWith(LocalSpark.class)
abstract class OnViews {
    @TempDir
    static Path folder;

    @BeforeAll
    static void write(SparkSession spark) {
        Views.write(spark, folder);
    }

    @BeforeEach
    void register(SparkSession spark) {
        Views.register(spark, folder);
    }
}
