package dev.stepwise.samples.soak;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Runs seed after seed, and counts. A seed alone settles its tables, its query and its options. */
public final class Soak {
    private static final int SEEDS_PER_TABLES = 100;

    private final SparkSession spark;
    private final Path folder;
    private final Multiset<String> rules = TreeMultiset.create();
    private @Nullable Tables tables;
    private long tablesSeed;
    private int compared;
    private int plans;
    private int asSql;
    private int skipped;

    /** It changes the session's options, and writes its tables into the folder. */
    public Soak(SparkSession spark, Path folder) {
        this.spark = spark;
        this.folder = folder;
    }

    /** What went wrong, with the seed and a shrunk query. */
    public Optional<String> run(long seed) {
        if (tables == null || tablesSeed != Math.floorDiv(seed, SEEDS_PER_TABLES)) {
            tablesSeed = Math.floorDiv(seed, SEEDS_PER_TABLES);
            tables = new Tables(spark, folder.resolve(UUID.randomUUID().toString()), tablesSeed);
        }
        Trial.Outcome outcome = new Trial(spark, tables, seed).run();
        compared += outcome.plans() > 0 || outcome.failure().isPresent() ? 1 : 0;
        skipped += outcome.plans() > 0 || outcome.failure().isPresent() ? 0 : 1;
        plans += outcome.plans();
        asSql += outcome.asSql() ? 1 : 0;
        rules.addAll(outcome.rules());
        return outcome.failure();
    }

    public int compared() {
        return compared;
    }

    public int comparedAsSql() {
        return asSql;
    }

    @Override
    public String toString() {
        return "Compared " + compared + " queries, in " + plans + " tuned plans, and " + asSql + " of them as SQL; "
                + skipped + " others fail untuned too.\nQueries by rule: " + rules;
    }
}
