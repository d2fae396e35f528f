package dev.stepwise.core.planner.decide;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Restriction;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.cluster.Environment;
import dev.stepwise.core.planner.cluster.FileWrite;
import dev.stepwise.core.planner.estimate.ScanTrace;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.planner.property.RowOrder;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides which tasks write a query's files. They make no more files than Spark's own plan would, and a shuffle is added beyond that only where the
 * files that it saves pay for it.
 */
final class WriteTasks {
    /** Of a shuffle's bytes, what they take in a columnar file. */
    private static final double IN_A_FILE = 0.7;

    /** A partition is spread over tasks only as long as each gets this share of a file. */
    private static final double LEAST_SHARE = 0.25;

    /** The estimates of two plans' files are taken as equal within this factor. */
    private static final double AS_MANY = 1.1;

    /** A task that would take this many times its share of a stage is worth splitting at the price of a further shuffle. */
    private static final double BAD_SKEW = 2;

    /** In memory. One task is soon through so much, however its keys are spread. */
    private static final double LITTLE = 32 << 20;

    /** AQE packs whole partitions into tasks, and needs this many times the usual number to make few tasks even. */
    private static final int FINER = 8;

    /** In memory. Less is shuffled in about a second. */
    private static final double MUCH = 256 << 20;

    /** Each costs a column of the sample. */
    private static final int MOST_TRIED = 4;

    private final FileWrite write;
    private final Step plan;
    private final Sizes sizes;
    private final Environment environment;
    private final CostlyWork work;
    private final Map<Step, Decision> decided;
    private final SharedShuffles shared;
    private final List<Feed> feeds;
    private final List<Feed> sparksFeeds;
    private final Optional<KeyStats> partitions;
    private final int ownTasks;
    private final int sparksTasks;

    /** It changes the decisions of the last stage's steps in {@code decided}. {@code written} is the plan before any rewrite. */
    WriteTasks(
            Step written, Step plan, Sizes sizes, CostlyWork work, Map<Step, Decision> decided, SharedShuffles shared) {
        this.environment = sizes.environment();
        this.write = environment.write().orElseThrow();
        this.plan = plan;
        this.sizes = sizes;
        this.work = work;
        this.decided = decided;
        this.shared = shared;
        Sizes untuned = sizes.ofPlan(written);
        this.feeds = Feed.of(plan, write.partitions(), sizes, sizes::streamed);
        this.sparksFeeds = Feed.of(written, write.partitions(), untuned, untuned::streamedBySpark);
        this.ownTasks = feeds.stream().mapToInt(Feed::sparksTasks).sum();
        this.sparksTasks = sparksFeeds.stream().mapToInt(Feed::sparksTasks).sum();
        this.partitions = sizes.estimator()
                .keys(
                        written,
                        write.partitions().stream()
                                .map(i -> written.output().get(i).ref())
                                .toList());
    }

    Decision decide() {
        Decision tasks = tasks();
        boolean unsorted = sparksFeeds.stream().anyMatch(feed -> feed.step() instanceof Join)
                && feeds.stream().allMatch(Feed::isScan);
        return new Decision(Settings.NONE.with(Setting.FILE_SIZE, environment.fileSize()), List.of())
                .and(tasks)
                .and(Dictionaries.decide(plan, fewestFiles(), unsorted, sizes));
    }

    private Decision tasks() {
        if (write.tasks() == FileWrite.Tasks.BY_PARTITION) {
            return byPartition(
                    "the job shuffles by partition; a partition of more than the advisory size is spread over tasks");
        }
        if (write.tasks() == FileWrite.Tasks.OF_FORMAT) {
            return because(Settings.NONE, "the table's format shuffles the rows by itself");
        }
        if (write.tasks() == FileWrite.Tasks.MEASURED && !isWorthSparingAShuffle()) {
            return because(Settings.NONE, "the writer measures the rows");
        }
        if (plan.label().isRestrictedBy(Restriction.SHUFFLED_POSITION)
                || (endsAsSparks() && feeds.stream().allMatch(feed -> feed.step() instanceof Boundary))) {
            return because(Settings.NONE, "the job itself says which tasks write");
        }
        if (sizes.properties().isOrdered(plan) || sizes.of(plan).isEmpty()) {
            feeds.forEach(this::limitTasks);
            return because(Settings.NONE, "the query's own tasks write");
        }
        int tasks = Math.min(sparksTasks, Math.max(filledTasks(), feeds.size() > 1 ? ownTasks : 0));
        return Optional.of("the query's last stage needs more tasks than it should write files")
                .filter(any -> feeds.stream().anyMatch(this::needsMoreTasks))
                .flatMap(this::shuffled)
                .or(this::keyedByPartition)
                .or(() -> whyShuffle(tasks).flatMap(this::shuffled))
                .orElseGet(() -> merged(holdsUpReading(tasks) ? environment.cores() : tasks));
    }

    private boolean endsAsSparks() {
        return feeds.stream()
                .map(feed -> feed.step().label().id())
                .toList()
                .equals(sparksFeeds.stream()
                        .map(feed -> feed.step().label().id())
                        .toList());
    }

    private boolean holdsUpReading(int tasks) {
        return tasks < environment.cores()
                && feeds.stream()
                        .anyMatch(feed ->
                                feed.step() instanceof Boundary || (feed.isScan() && feed.sparksTasks() > tasks));
    }

    private Optional<String> whyShuffle(int tasks) {
        if (holdsUpReading(tasks)) {
            return Optional.of("more tasks read than should write files");
        }
        double files = files(tasks);
        return Optional.of("the query's own tasks would write about " + Quantities.count(files) + " files")
                .filter(any -> !write.partitions().isEmpty()
                        && partitions.isPresent()
                        && (files > AS_MANY * sparksFiles()
                                || (files - fewestFiles())
                                                * environment.prices().writtenFile()
                                        > sizes.shuffleCost(plan)));
    }

    private boolean isWorthSparingAShuffle() {
        return sizes.of(plan)
                        .filter(size -> size.rows().evidence() != Evidence.GUESS && size.expected() > MUCH)
                        .isPresent()
                && partitions.isPresent()
                && !sizes.properties().isOrdered(plan)
                && Plans.steps(plan).stream()
                        .noneMatch(step ->
                                RowOrder.readsPosition(step) || step instanceof Transform || step instanceof Boundary);
    }

    /** Whole rounds of the cores, in which no task writes much more than a file. */
    private int filledTasks() {
        int cores = environment.mostCores();
        return (int) Math.min(
                Integer.MAX_VALUE,
                cores * Math.max(1, Math.rint(bytes() * IN_A_FILE / (double) environment.fileSize() / cores)));
    }

    /** Of the result, when shuffled. */
    private double bytes() {
        return sizes.of(plan).map(Size::expected).orElse(Count.UNBOUNDED) * Feed.COMPRESSED;
    }

    private double values() {
        return partitions.map(KeyStats::distinct).orElse(1.0);
    }

    private double files(int tasks) {
        return feeds.stream()
                .mapToDouble(feed -> feed.files(
                        Math.min(feed.sparksTasks(), Math.max(1, (int) ((long) tasks * feed.sparksTasks() / ownTasks))),
                        values()))
                .sum();
    }

    private double sparksFiles() {
        return sparksFeeds.stream()
                .mapToDouble(feed -> feed.files(feed.sparksTasks(), values()))
                .sum();
    }

    private double fewestFiles() {
        return values() + Math.floor(bytes() * IN_A_FILE / (double) environment.fileSize());
    }

    private boolean needsMoreTasks(Feed feed) {
        return feed.path().stream().anyMatch(step -> {
            Settings own = settings(step);
            return own.get(Setting.REPARTITION).orElse(0) > sparksTasks
                    || (!isTiny(own) && own.get(Setting.PARTITIONS).orElse(0) > 2 * mostPartitions())
                    || (step instanceof Join join
                            && (join.spread().isPresent()
                                    || (own.is(Setting.SKEW, true)
                                            && SkewHandling.hotShare(join, sizes) * environment.cores() > BAD_SKEW)))
                    || (!feed.isScan()
                            && work.above(step) * (1.0 / sparksTasks - 1.0 / environment.cores())
                                    > environment.prices().stage());
        });
    }

    /** An aggregate or a window that has the partition columns among its keys can shuffle by those alone. */
    private Optional<Decision> keyedByPartition() {
        Feed feed = feeds.get(0);
        Step step = feed.step();
        List<Expression> keys =
                step instanceof Aggregate groups && groups.groupingSets().isEmpty()
                        ? Output.values(groups.keys())
                        : step instanceof Windowing window ? window.partition() : List.of();
        if (feeds.size() > 1
                || keys.isEmpty()
                || write.partitions().isEmpty()
                || write.tasks() != FileWrite.Tasks.OPEN
                || !environment.adaptive()
                || shared.reuses(step)
                || !decided.containsKey(step)
                || work.above(step) > 0) {
            return Optional.empty();
        }
        boolean smallBuffers = step instanceof Aggregate groups
                && Output.values(groups.calls()).stream()
                        .allMatch(call -> call.is(Operator.InIntegers.class)
                                || call.is(Aggregation.COUNT_DISTINCT)
                                || (call.is(Aggregation.class) && Aggregation.combines(call)));
        double largest = sizes.of(smallBuffers ? step : step.inputs().get(0))
                        .map(Size::expected)
                        .orElse(Count.UNBOUNDED)
                * largestShare();
        boolean even = largest <= LITTLE
                || (largestShare() * 2 * environment.cores() <= 1 && largest <= environment.taskMemory());
        return feed.partitions()
                .flatMap(key -> step.restatedIn(step.inputs().get(0), key))
                .filter(key -> even
                        && bytes() * largestShare() * IN_A_FILE <= (double) environment.fileSize()
                        && keys.containsAll(key)
                        && key.stream().allMatch(Expression.Ref.class::isInstance))
                .map(key -> {
                    String names =
                            Expressions.slots(key).stream().map(Slot::name).collect(joining(","));
                    decided.merge(
                            step,
                            because(
                                    Settings.NONE.with(Setting.SHUFFLED_BY, names),
                                    "it shuffles by the write's partitions, so that each of those is in one task"),
                            Decision::and);
                    return because(Settings.NONE, "each partition is in one task already");
                });
    }

    /** Empty where the rows must not be shuffled, or nothing would spread them. */
    private Optional<Decision> shuffled(String why) {
        if (write.tasks() == FileWrite.Tasks.FIXED) {
            return Optional.empty();
        }
        if (write.tasks() == FileWrite.Tasks.MEASURED) {
            return Optional.of(because(Settings.NONE, why));
        }
        if (!write.partitions().isEmpty()) {
            boolean spreads = environment.adaptive()
                    || largestShare() * environment.cores() <= 1
                    || bytes() * largestShare() <= LITTLE;
            return Optional.of(byPartition(why + ", so the rows are shuffled by partition"))
                    .filter(any -> spreads);
        }
        int tasks = Math.min(sparksTasks, Math.min(environment.coalescing().tasks(bytes()), filledTasks()));
        return steadyColumn(tasks)
                .map(column -> because(
                        Settings.NONE.with(Setting.PARTITIONS, tasks).with(Setting.SHUFFLED_BY, column.name()),
                        why + ", so the rows are shuffled to fill files"));
    }

    /** One that spreads the rows and is the same when a task is repeated. Dealing them in turn would then lose some, if another column differed. */
    private Optional<Slot> steadyColumn(int tasks) {
        return plan.output().stream()
                .filter(column -> plan.output().stream()
                                        .filter(other -> other.name().equals(column.name()))
                                        .count()
                                == 1
                        && Operator.AmongKeys.canHash(column.type())
                        && ScanTrace.ofFirstBranch(plan, List.of(column.ref()))
                                .filter(trace -> trace.expressions().get(0).isDeterministic())
                                .isPresent())
                .limit(MOST_TRIED)
                .filter(column -> tasks == 1
                        || sizes.estimator()
                                .keys(plan, List.of(column.ref()))
                                .filter(keys -> keys.largestShare(true) * tasks <= 1)
                                .isPresent())
                .findFirst();
    }

    private double largestShare() {
        return partitions.map(keys -> keys.largestShare(true)).orElse(1.0);
    }

    /** Where the job has one file for each partition, only one that stands out is cut before it fills a file. */
    private Decision byPartition(String why) {
        double file = (double) environment.fileSize() / IN_A_FILE;
        boolean cutsEarly = write.tasks() != FileWrite.Tasks.BY_PARTITION
                || partitions
                        .filter(keys -> !keys.hotShares().isEmpty() && keys.distinct() > 1)
                        .isPresent();
        return because(
                Settings.NONE.with(Setting.ADVISORY_SIZE, (long)
                        (cutsEarly
                                ? Math.min(file, Math.max(file * LEAST_SHARE, bytes() / environment.cores()))
                                : file)),
                why);
    }

    private Decision merged(int tasks) {
        feeds.forEach(this::limitTasks);
        boolean oneShuffle = feeds.size() == 1
                && !feeds.get(0).isScan()
                && !(feeds.get(0).step() instanceof Boundary)
                && sparksFeeds.size() == 1
                && sparksTasks > 1;
        if (feeds.size() == 1
                && feeds.get(0).step() instanceof Scan scan
                && feeds.get(0).sparksTasks() > tasks) {
            ScanSplits.into(
                            tasks,
                            scan,
                            feeds.get(0).path(),
                            sizes,
                            "each of its tasks writes files, and fewer tasks fill them better")
                    .ifPresent(splits -> decided.put(scan, splits));
        }
        boolean readsPosition =
                feeds.stream().flatMap(feed -> feed.path().stream()).anyMatch(RowOrder::readsPosition);
        boolean unmerged = endsAsSparks() || oneShuffle || readsPosition;
        return unmerged && write.tasks() == FileWrite.Tasks.MEASURED
                ? because(Settings.NONE.with(Setting.MOST_TASKS, sparksTasks), "the query's own tasks write")
                : unmerged
                        ? because(Settings.NONE, "the query's own tasks write")
                        : because(
                                Settings.NONE.with(Setting.MOST_TASKS, tasks),
                                "the query's own tasks write, merged so that they are no more than Spark's would be");
    }

    /** AQE then merges the feed's shuffle as far as Spark would have. So it does for a broadcast that proves too large. */
    private void limitTasks(Feed feed) {
        if (!environment.adaptive()) {
            return;
        }
        feed.path().stream()
                .flatMap(step -> shared.groupOf(step).stream())
                .filter(step -> decided.containsKey(step)
                        && !OwnDecisions.keepsSparksTasks(step)
                        && !settings(step).isFinalBroadcast()
                        && (step instanceof Join
                                || step instanceof Aggregate
                                || step instanceof Windowing
                                || step instanceof Sorting)
                        && !settings(step).has(Setting.FILE_SIZE))
                .forEach(step -> decided.put(step, forFiles(requireNonNull(decided.get(step)))));
    }

    private Decision forFiles(Decision shuffle) {
        Settings own = shuffle.settings()
                .without(
                        Setting.MIN_PARTITIONS,
                        Setting.PARALLELISM_FIRST,
                        Setting.SKEW,
                        Setting.SKEW_FACTOR,
                        Setting.SKEW_THRESHOLD,
                        Setting.FORCE_SPLIT)
                .with(Setting.FILE_SIZE, environment.fileSize())
                .with(Setting.ADVISORY_SIZE, Math.max(environment.coalescing().advisorySize(), (long) Math.min(
                        (double) environment.fileSize() / IN_A_FILE, environment.taskMemory() * Feed.COMPRESSED)));
        return new Decision(
                        shuffle.settings()
                                .get(Setting.PARTITIONS)
                                .map(count -> own.with(
                                        Setting.PARTITIONS,
                                        Math.min(isTiny(shuffle.settings()) ? count : count * FINER, mostPartitions())))
                                .orElse(own),
                        shuffle.reasons().stream()
                                .filter(reason -> reason.kind() != Reason.Kind.SKEW)
                                .toList())
                .and(
                        shuffle.broadcasts()
                                ? Decision.NONE
                                : because(
                                        Settings.NONE,
                                        "its tasks write the files, so they are no more than Spark's would be"));
    }

    /** {@link ShuffleSizes} gives a tiny shuffle nothing but its few partitions. */
    private static boolean isTiny(Settings shuffle) {
        return !shuffle.has(Setting.ADVISORY_SIZE);
    }

    /** Beyond the job's own number, only as many as fill a file each. */
    private int mostPartitions() {
        return (int) Math.max(
                environment.coalescing().partitions(),
                environment.optionsOfJob().containsKey(Setting.PARTITIONS)
                                || sizes.of(plan).isEmpty()
                        ? 0
                        : bytes() * IN_A_FILE / (double) environment.fileSize());
    }

    private Settings settings(Step step) {
        return decided.getOrDefault(step, Decision.NONE).settings();
    }

    private static Decision because(Settings settings, String words) {
        return Decision.of(settings, Reason.Kind.PARTITIONING, words);
    }
}
