package dev.stepwise.tests.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.tests.write.FaultyCommits.Change;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("long")
class CommitFaultsTest {
    private static final long SEED = Long.getLong("seed", 15);

    static Stream<Arguments> commits() {
        return Stream.of(FaultyCommits.APPEND, FaultyCommits.REPLACE, FaultyCommits.CLEAR)
                .flatMap(change -> Stream.of(Arguments.of(change, false), Arguments.of(change, true)));
    }

    @ParameterizedTest
    @MethodSource("commits")
    void noFaultLosesARowOrShowsAPart(Change change, boolean renameCopies, @TempDir Path root) throws IOException {
        // Hadoop starts a process to set each file's permissions.
        LocalFileSystem disk = new LocalFileSystem(new RawLocalFileSystem() {
            @Override
            public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission) {}
        });
        disk.initialize(URI.create("file:///"), new Configuration());
        FaultyCommits commits = new FaultyCommits(
                new FaultyFiles.Store(
                        renameCopies ? disk.getRaw() : disk,
                        new org.apache.hadoop.fs.Path("file:" + root),
                        renameCopies),
                SEED);

        assertThat(commits.atEveryCall(change, change.equals(FaultyCommits.REPLACE)))
                .isGreaterThan(25);
        assertThat(commits.insideEveryCallOfAReader(change)).isGreaterThan(10);
    }
}
