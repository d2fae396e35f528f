package dev.stepwise.samples.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.samples.Main;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class ImportSampleTest {
    @TempDir
    Path folder;

    /** In a JVM of its own, since the command stops its Spark. */
    private String run(int exitCode, String... arguments) throws Exception {
        List<String> java = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "@" + Path.of("..", "spark-jvm.options").toAbsolutePath(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "import");
        Process command = new ProcessBuilder(Plans.concat(java, List.of(arguments)))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(command.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(command.waitFor()).as(output).isEqualTo(exitCode);
        return output;
    }

    @Test
    void itNamesTheOptionThatSettlesARefusalAndThenPrintsJson() throws Exception {
        Files.writeString(
                folder.resolve("new [1].csv"),
                "note;quantity;total;day;customer;id\n\"a \"\"b\"\"\";3;10;03/04/2026;Åsen AS;2\n");
        Files.writeString(folder.resolve("old.csv"), "id,customer,day,total\n1,Birch Ltd,24/03/2026,0.5\n");

        assertThat(run(1, "new [1].csv", "old.csv"))
                .hasLineCount(1)
                .contains("new [1].csv", "'day'", "'03/04/2026'", "--date-pattern");
        assertThat(run(0, "--date-pattern", "dd/MM/yyyy", "new [1].csv", "old.csv"))
                .isEqualToNormalizingNewlines("""
                {"id":1,"customer":"Birch Ltd","day":"2026-03-24","total":0.50,"quantity":null,"note":null}
                {"id":2,"customer":"Åsen AS","day":"2026-04-03","total":10.00,"quantity":3,"note":"a \\"b\\""}
                """);
    }
}
