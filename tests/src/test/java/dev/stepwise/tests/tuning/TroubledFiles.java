package dev.stepwise.tests.tuning;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.SparkSession;

/** The local disk as the scheme {@code troubled}, on which the pre-pass alone meets files that hang or fail. */
public final class TroubledFiles extends RawLocalFileSystem {
    static void install(SparkSession spark, String trouble, String names) {
        spark.conf().set("fs.troubled.impl", TroubledFiles.class.getName());
        spark.conf().set("fs.troubled.impl.disable.cache", true);
        spark.conf().set("troubled." + trouble, names);
    }

    @Override
    public URI getUri() {
        return URI.create("troubled:///");
    }

    @Override
    public String getScheme() {
        return "troubled";
    }

    @Override
    public FSDataInputStream open(Path file, int buffer) throws IOException {
        if (Thread.currentThread().getName().startsWith("stepwise-prepass")) {
            if (file.getName().matches(getConf().get("troubled.fails", ""))) {
                throw new IOException("unreadable");
            }
            if (file.getName().matches(getConf().get("troubled.hangs", ""))) {
                try {
                    Thread.sleep(120_000);
                } catch (InterruptedException e) {
                    throw new IOException(e);
                }
            }
        }
        return super.open(file, buffer);
    }
}
