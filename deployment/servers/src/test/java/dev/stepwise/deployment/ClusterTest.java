package dev.stepwise.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A master and two workers that have nothing of Stepwise: it reaches them in the starter's shaded jar, {@code -Dstarter.jar}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClusterTest {
    private static final String STARTER = System.getProperty("starter.jar", "give -Dstarter.jar");

    private Jvms jvms;
    private Path folder;
    private final List<Jvms.Jvm> workers = new ArrayList<>();

    @BeforeAll
    void startCluster(@TempDir Path temporary) throws Exception {
        assertThat(Path.of(STARTER)).exists();
        folder = temporary;
        jvms = new Jvms(folder);
        String port = String.valueOf(Jvms.freePort());
        String master = "spark://127.0.0.1:" + port;
        jvms.start(
                        "master",
                        Jvms.SPARK,
                        "-Dspark.master.rest.enabled=false",
                        "org.apache.spark.deploy.master.Master",
                        "--host",
                        "127.0.0.1",
                        "--port",
                        port,
                        "--webui-port",
                        "0")
                .await("I have been elected leader");
        for (String name : List.of("worker-1", "worker-2")) {
            workers.add(jvms.start(
                    name,
                    Jvms.SPARK,
                    "org.apache.spark.deploy.worker.Worker",
                    "--host",
                    "127.0.0.1",
                    "--webui-port",
                    "0",
                    "--cores",
                    "1",
                    "--memory",
                    "1g",
                    "--work-dir",
                    folder.resolve(name).toString(),
                    master));
        }
        for (Jvms.Jvm worker : workers) {
            worker.await("Successfully registered with master");
        }
        Files.writeString(folder.resolve("job.properties"), """
                spark.master %s
                spark.driver.host 127.0.0.1
                spark.driver.bindAddress 127.0.0.1
                spark.ui.enabled false
                spark.executor.memory 800m
                spark.scheduler.minRegisteredResourcesRatio 1
                spark.cores.max 2
                spark.shuffle.io.maxRetries 0
                spark.stepwise.cluster.cores 24
                spark.stepwise.history.folder %s
                """.formatted(master, folder.resolve("history")));
    }

    @AfterAll
    void stopCluster() {
        if (jvms != null) {
            jvms.close();
        }
    }

    @Test
    void theStarterRunsWithItsOptionsFromAPropertiesFile() throws Exception {
        String output = jvms.start("starter", Jvms.SPARK, Jvms.SUBMIT, "--properties-file", "job.properties", STARTER)
                .succeed();

        assertThat(output)
                .contains(
                        "Spend[city=Kyoto, cents=300000]",
                        "Spend[city=Oslo, cents=900000]",
                        "Slowest step",
                        "on 24 cores",
                        "shuffle   48 partitions")
                .doesNotContain("extension is not loaded", "deprecated");
        assertThat(folder.resolve("history")).isNotEmptyDirectory();
    }

    @Test
    void optionsCodecsAndLambdasWorkAndAKilledExecutorChangesNoRow() throws Exception {
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                "cf",
                                folder.resolve("job.jar").toString(),
                                "-C",
                                "target/test-classes",
                                "."))
                .isZero();
        Jvms.Jvm driver = jvms.start(
                "job",
                Jvms.SPARK,
                Jvms.SUBMIT,
                "--properties-file",
                "job.properties",
                "--jars",
                STARTER + "," + jarOf(org.assertj.core.api.Assertions.class),
                "--class",
                ClusterJob.class.getName(),
                "job.jar",
                folder.toString());

        driver.await(ClusterJob.JOINING);
        List<ProcessHandle> executors = workers.get(0).process().children().toList();
        executors.forEach(ProcessHandle::destroyForcibly);

        assertThat(executors).hasSize(1);
        assertThat(driver.succeed()).contains(ClusterJob.SAME_ROWS, "Lost executor");
    }

    private static String jarOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation().getPath();
    }
}
