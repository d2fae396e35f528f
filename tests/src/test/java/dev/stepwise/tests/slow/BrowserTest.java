package dev.stepwise.tests.slow;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PersonTable.PERSON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.Prepared;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Traffic;
import java.awt.Color;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.imageio.ImageIO;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Needs {@code chromium} on the path. It leaves its screenshots in {@code target}. */
@Tag("slow")
@ExtendWith(LocalSpark.class)
class BrowserTest {
    private static final String HOSTILE =
            "</title></svg><img src=x onerror=\"document.title='run'\"><b id=\"injected\">{{summary}}";

    @TempDir
    Path folder;

    @Test
    void thePageDrawsInLightAndDarkAndNamesStayText(SparkSession spark) throws Exception {
        Prepared<List<Object>> query = Traffic.on(spark, folder)
                .prepare(from(HIT)
                        .join(PERSON)
                        .on((h, p) -> h.personId.eq(p.id))
                        .named(HOSTILE)
                        .tune(t -> t.sortMerge().partitions(16).coalesce(false).skew(false))
                        .aggregate((h, p) -> row(key(p.tier), sum(h.score))));
        query.list();
        Path page = query.report().writeHtml(folder.resolve("pages/report.html"));

        String dom = chromium(page, "--dump-dom");
        assertThat(dom)
                .contains("<title>Stepwise report</title>", "&lt;b id=\"injected\"&gt;{{summary}}")
                .doesNotContain("<img", "<b ");
        assertThat(dom.split("<a href=\"#step-", -1))
                .hasSize(query.report().steps().size() + 1);
        assertThat(dom).contains("rows read by 16 tasks");
        assertThat(background(page, "light", 1)).isGreaterThan(200);
        assertThat(background(page, "dark", 0)).isLessThan(50);
    }

    private int background(Path page, String name, int scheme) throws Exception {
        File picture = new File("target/report-" + name + ".png").getAbsoluteFile();
        chromium(
                page,
                "--blink-settings=preferredColorScheme=" + scheme,
                "--window-size=1160,1400",
                "--screenshot=" + picture);
        return new Color(ImageIO.read(picture).getRGB(2, 2)).getGreen();
    }

    private String chromium(Path page, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + Files.createTempDirectory(folder, "profile")));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        command.addAll(List.of(options));
        command.add(page.toUri().toString());
        Process browser = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String output = new String(browser.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(browser.waitFor()).isZero();
        return output;
    }
}
