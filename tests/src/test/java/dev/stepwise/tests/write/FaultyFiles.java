package dev.stepwise.tests.write;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.SparkSession;

/** The local disk as the scheme {@code faulty}, which fails, or ends the JVM, at a chosen point of a write. */
public final class FaultyFiles extends RawLocalFileSystem {
    /** In a Hadoop configuration: how many renames of a commit succeed. */
    static final String RENAMES = "faulty.renames";

    /** Whether the next one kills the JVM, rather than failing. */
    static final String KILLS = "faulty.kills";

    /** Whether no task can create its file. */
    static final String DISK_FULL = "faulty.full";

    static final int KILLED = 137;

    private int renames;

    static void install(SparkSession spark) {
        spark.conf().set("fs.faulty.impl", FaultyFiles.class.getName());
        spark.conf().set("fs.faulty.impl.disable.cache", true);
    }

    @Override
    public URI getUri() {
        return URI.create("faulty:///");
    }

    @Override
    public String getScheme() {
        return "faulty";
    }

    @Override
    public FSDataOutputStream create(
            Path file,
            boolean overwrite,
            int buffer,
            short replicas,
            long block,
            org.apache.hadoop.util.Progressable progress)
            throws IOException {
        if (getConf().getBoolean(DISK_FULL, false) && file.getName().startsWith("part-")) {
            throw new IOException("the disk is full");
        }
        return super.create(file, overwrite, buffer, replicas, block, progress);
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        boolean ofCommit =
                !from.toString().contains("_temporary") && !from.getName().contains("journal");
        if (ofCommit && renames++ == getConf().getInt(RENAMES, -1)) {
            if (getConf().getBoolean(KILLS, false)) {
                Runtime.getRuntime().halt(KILLED);
            }
            return false;
        }
        return super.rename(from, to);
    }
}
