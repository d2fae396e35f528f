package dev.stepwise.tests.slow;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PersonTable.PERSON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.Prepared;
import dev.stepwise.tests.support.ChildJvm;
import dev.stepwise.tests.support.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What depends on how the JVM was started. */
@Tag("slow")
class JvmTest {
    @TempDir
    Path folder;

    static final class Program {
        private Program() {}

        public static void main(String[] arguments) throws IOException {
            try (SparkSession spark = ChildJvm.localSpark()) {
                Prepared<List<Object>> query = Traffic.on(spark, Path.of("data").toAbsolutePath())
                        .prepare(from(HIT)
                                .join(PERSON)
                                .on((h, p) -> h.personId.eq(p.id))
                                .tune(t -> t.shuffledHash().partitions(7))
                                .total((h, p) -> row(ALL.count(p.tier))));
                System.out.println("rows: " + query.list() + "\n" + query.report());
            }
        }
    }

    @Test
    void missingFlagsAreOneEarlyMessage() throws Exception {
        ChildJvm run = ChildJvm.run(folder, List.of(), Program.class);

        assertThat(run.status()).isOne();
        assertThat(run.output())
                .containsOnlyOnce("lacks the flags")
                .contains("--add-opens=java.base/sun.util.calendar=ALL-UNNAMED");
    }

    @Test
    void onAnUnknownSparkHintsApplyAndLogAndReportSayWhatDoesNot() throws Exception {
        Files.writeString(folder.resolve("spark-version-info.properties"), "version=4.9.0");

        String output = ChildJvm.withFlags(folder, Program.class).assertSucceeded();

        assertThat(output.substring(0, output.indexOf("rows: "))).containsOnlyOnce("but this is 4.9.0");
        assertThat(output)
                .contains(
                        "rows: [[400000]]",
                        "ran as    shuffled hash",
                        "200 partitions",
                        "note: Stepwise knows Spark 4.0 to 4.3, but this is 4.9.0",
                        "is not applied (partitions=7)");
    }
}
