package dev.stepwise.core.folder;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Sets;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.folder.CommitLog.State;
import dev.stepwise.core.folder.CommitLog.Verdict;
import dev.stepwise.core.log.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;

/** Lets a reader list folders without seeing a part of a commit. It changes nothing that a writer of this release has made. */
public final class FolderReader {
    /** For which a reader waits for commits to end before it refuses. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    /** A look at files. */
    public interface Look<T> {
        T get() throws IOException;
    }

    private final List<Path> paths;
    private final Look<Set<CommitLog>> logs;
    private final Duration wait;
    private final boolean undidACommit;

    private FolderReader(List<Path> paths, Look<Set<CommitLog>> logs, Duration timeout) {
        this.paths = paths;
        this.logs = logs;
        this.wait = Collections.min(List.of(timeout, LONGEST_WAIT));
        this.undidACommit = unchecked(() -> {
            boolean undid = false;
            for (CommitLog log : logs.get()) {
                undid |= VersionOneJournal.undoAt(log);
            }
            return undid;
        });
    }

    /** Of files, folders or globs. */
    public static FolderReader ofPatterns(List<Path> patterns, Configuration hadoop, Duration timeout) {
        return new FolderReader(patterns, () -> logs(patterns, hadoop, true), timeout);
    }

    public static FolderReader ofFolders(List<Path> folders, Configuration hadoop, Duration timeout) {
        return new FolderReader(folders, () -> logs(folders, hadoop, false), timeout);
    }

    /** Whether Stepwise has ever written one of the folders. */
    public boolean hasLog() {
        return unchecked(this::states).values().stream()
                .anyMatch(state -> !state.names().isEmpty());
    }

    /** For a reader that can leave files out: {@code list} gets those that are not the table's. It is repeated if a commit comes between. */
    public <T> T without(Function<Set<Path>, T> list) {
        return steady(states -> unchecked(() -> {
            Set<Path> surplus = surplus(states);
            T listed = list.apply(surplus);
            // A journal that was still being written showed no files.
            return surplus(states).equals(surplus) ? Optional.of(listed) : Optional.empty();
        }));
    }

    /** For a reader that takes every file: lists when no commit is open. */
    public <T> T whenIdle(Supplier<T> list) {
        return steady(states ->
                states.values().stream().allMatch(state -> state.openCommits().isEmpty())
                        ? Optional.of(list.get())
                        : Optional.empty());
    }

    /** For files that were listed earlier: refuses them if an open commit's surplus is among them. */
    public void check(Set<Path> listed) {
        if (undidACommit || !Collections.disjoint(unchecked(() -> surplus(states())), listed)) {
            throw refusal();
        }
    }

    private <T> T steady(Function<Map<CommitLog, State>, Optional<T>> attempt) {
        return unchecked(() -> {
            long start = System.nanoTime();
            for (int round = 0; ; round++) {
                Map<CommitLog, State> before = states();
                try {
                    Optional<T> result = attempt.apply(before);
                    if (result.isPresent() && isStill(before)) {
                        return result.get();
                    }
                } catch (Exception e) {
                    // Spark's listing fails on a file that vanishes under it.
                    if (isStill(before)) {
                        throw e;
                    }
                }
                if (round > 1 && System.nanoTime() - start > wait.toNanos()) {
                    throw refusal();
                }
                Backoff.pause(round);
            }
        });
    }

    private boolean isStill(Map<CommitLog, State> before) throws IOException {
        return names(states()).equals(names(before));
    }

    /** By table, since a file system that is not cached is another object each time. */
    private static Map<Path, Set<String>> names(Map<CommitLog, State> states) {
        return states.entrySet().stream()
                .collect(
                        toMap(log -> log.getKey().table(), log -> log.getValue().names(), Sets::union));
    }

    private Map<CommitLog, State> states() throws IOException {
        Map<CommitLog, State> states = new HashMap<>();
        for (CommitLog log : logs.get()) {
            states.put(log, log.state());
        }
        return states;
    }

    private static Set<CommitLog> logs(List<Path> paths, Configuration hadoop, boolean patterns) throws IOException {
        Set<CommitLog> logs = new HashSet<>();
        for (Path path : paths) {
            FileSystem files = path.getFileSystem(hadoop);
            List<Path> folders =
                    patterns ? folders(files, files.makeQualified(path)) : List.of(files.makeQualified(path));
            folders.forEach(folder -> logs.add(new CommitLog(files, FolderContents.tableOf(folder))));
            if (folders.size() == 1) {
                logs.add(new CommitLog(files, folders.get(0)));
            }
        }

        return logs;
    }

    /** Where nothing matches, the folder may be between two renames of a version 1 commit. */
    private static List<Path> folders(FileSystem files, Path pattern) throws IOException {
        FileStatus[] matches = files.globStatus(pattern);
        return matches == null || matches.length == 0
                ? Stream.iterate(pattern, Objects::nonNull, Path::getParent)
                        .filter(path -> !new GlobPattern(path.toUri().getPath()).hasWildcard())
                        .limit(1)
                        .toList()
                : Stream.of(matches)
                        .map(match -> match.isDirectory()
                                ? match.getPath()
                                : match.getPath().getParent())
                        .distinct()
                        .toList();
    }

    private static Set<Path> surplus(Map<CommitLog, State> states) throws IOException {
        Set<Path> surplus = new HashSet<>();
        for (Map.Entry<CommitLog, State> table : states.entrySet()) {
            CommitLog log = table.getKey();
            for (String id : table.getValue().openCommits()) {
                Verdict verdict = log.verdict(id);
                if (verdict == Verdict.DISPUTED) {
                    throw log.disputed(id);
                }
                log.read(id)
                        .map(verdict == Verdict.COMMITTED ? Journal::removed : Journal::added)
                        .ifPresent(files -> files.forEach(file -> surplus.add(log.resolved(file))));
            }
        }
        return surplus;
    }

    private QueryException refusal() {
        return new QueryException(
                Secrets.paths(paths.stream().limit(3).map(Path::toString).toList())
                        + " is in the middle of a write; read it again when that has ended. If the writer was killed, "
                        + "the next write or Stepwise.recover(sink) settles it");
    }

    private static <T> T unchecked(Look<T> look) {
        try {
            return look.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }
}
