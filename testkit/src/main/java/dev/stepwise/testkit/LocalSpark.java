package dev.stepwise.testkit;

import dev.stepwise.core.session.JvmFlags;
import dev.stepwise.dsl.Stepwise;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Injects a {@link SparkSession} or a {@link Stepwise} as a parameter. One local Spark serves the whole test run; each test
 * or class gets a session of its own, so options and views do not leak between them.
 */
public final class LocalSpark implements ParameterResolver {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(LocalSpark.class);

    private record Shared(SparkSession spark, Path warehouse) implements AutoCloseable {
        static Shared start() {
            JvmFlags.require();
            QuietLogs.unlessConfigured();
            Path warehouse = Path.of(System.getProperty("java.io.tmpdir"), "stepwise-warehouse-" + UUID.randomUUID());
            SparkSession spark = SparkSession.builder()
                    .master("local[2]")
                    .appName("stepwise-tests")
                    .config("spark.driver.bindAddress", "127.0.0.1")
                    .config("spark.driver.host", "127.0.0.1")
                    .config("spark.ui.enabled", false)
                    // A class loader for each session makes every generated class compile anew.
                    .config("spark.sql.artifact.isolation.enabled", false)
                    .config("spark.sql.warehouse.dir", warehouse.toUri().toString())
                    .getOrCreate();
            return new Shared(spark, warehouse);
        }

        @Override
        public void close() {
            spark.stop();
            FileUtil.fullyDelete(warehouse.toFile());
        }
    }

    /** JUnit closes what it stores, and closing a session would stop the Spark that all share. */
    private record Own(SparkSession session) {}

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == SparkSession.class || type == Stepwise.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Shared shared = context.getRoot()
                .getStore(NAMESPACE)
                .computeIfAbsent(Shared.class, key -> Shared.start(), Shared.class);
        SparkSession session = context.getStore(NAMESPACE)
                .computeIfAbsent(
                        context.getUniqueId(), key -> new Own(shared.spark().newSession()), Own.class)
                .session();
        return parameter.getParameter().getType() == Stepwise.class ? Stepwise.on(session) : session;
    }
}
