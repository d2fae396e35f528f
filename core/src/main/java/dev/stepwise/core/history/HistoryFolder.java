package dev.stepwise.core.history;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.stepwise.core.log.Secrets;
import dev.stepwise.core.log.Warnings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * History in a folder of any Hadoop file system. No file is ever changed or renamed: a writer adds one of a new name and then
 * removes the older ones, and a reader takes the newest that is whole. Files of later versions are left alone.
 */
public record HistoryFolder(String folder, Configuration hadoop, Warnings warnings) implements HistoryStore {
    private static final String QUERY = "[0-9a-f]{16}";
    private static final String ENTRY = "\\d{13}-[0-9a-f-]{36}\\.v[12]\\.json";
    private static final Duration ABANDONED = Duration.ofHours(1);
    private static final int MOST_BYTES = 2 << 20;

    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

    @Override
    public Optional<HistoryEntry> read(String query) {
        try {
            FileSystem files = files();
            return entries(files, new Path(folder, query)).stream()
                    .flatMap(entry -> parsed(files, entry).stream())
                    .findFirst();
        } catch (IOException | RuntimeException e) {
            warn("read", e);
            return Optional.empty();
        }
    }

    private static Optional<HistoryEntry> parsed(FileSystem files, FileStatus entry) {
        try (InputStream stored = files.open(entry.getPath())) {
            JsonNode fields = JSON.readTree(stored.readNBytes(MOST_BYTES));
            if (entry.getPath().getName().endsWith(".v1.json")) {
                fields.path("keys").forEach(HistoryFolder::dropHashes);
            }
            return Optional.ofNullable(JSON.treeToValue(fields, HistoryEntry.class));
        } catch (IOException tornOrJustRemoved) {
            return Optional.empty();
        }
    }

    /** Version 1 kept each frequent value's share under its hash. */
    private static void dropHashes(JsonNode key) {
        if (key instanceof ObjectNode fields && fields.has("frequent")) {
            fields.putArray("shares").addAll(Lists.newArrayList(fields.remove("frequent")));
        }
    }

    @Override
    public void write(String query, HistoryEntry remembered) {
        try {
            FileSystem files = files();
            Path own = new Path(folder, query);
            List<FileStatus> older = entries(files, own);
            if (older.isEmpty()) {
                makeRoom(files);
            }
            String name =
                    String.format(Locale.ROOT, "%013d-%s.v2.json", Instant.now().toEpochMilli(), UUID.randomUUID());
            try (OutputStream stored = files.create(new Path(own, name), false)) {
                stored.write(JSON.writeValueAsBytes(remembered));
            }
            for (FileStatus entry : older) {
                // One that is not whole may still be being written.
                if (parsed(files, entry).isPresent()
                        || entry.getModificationTime()
                                < Instant.now().minus(ABANDONED).toEpochMilli()) {
                    files.delete(entry.getPath(), false);
                }
            }
        } catch (IOException | RuntimeException e) {
            warn("written", e);
        }
    }

    /** Forgets the queries that have not run for longest. */
    private void makeRoom(FileSystem files) throws IOException {
        List<Path> surplus = listed(files, new Path(folder), QUERY)
                .filter(FileStatus::isDirectory)
                .sorted(Comparator.comparingLong(FileStatus::getModificationTime)
                        .reversed())
                .skip(MOST_QUERIES - 1)
                .map(FileStatus::getPath)
                .toList();
        for (Path query : surplus) {
            for (FileStatus entry : entries(files, query)) {
                files.delete(entry.getPath(), false);
            }
            if (files.exists(query) && listed(files, query, ".*").findAny().isEmpty()) {
                files.delete(query, false);
            }
        }
    }

    /** Newest first. */
    private static List<FileStatus> entries(FileSystem files, Path query) throws IOException {
        return listed(files, query, ENTRY)
                .sorted(Comparator.comparing(FileStatus::getPath).reversed())
                .toList();
    }

    private static Stream<FileStatus> listed(FileSystem files, Path parent, String names) throws IOException {
        try {
            return Stream.of(files.listStatus(parent))
                    .filter(file -> file.getPath().getName().matches(names));
        } catch (FileNotFoundException none) {
            return Stream.empty();
        }
    }

    /** Without the checksum files that the local one would add. */
    private FileSystem files() throws IOException {
        FileSystem files = new Path(folder).getFileSystem(hadoop);
        return files instanceof ChecksumFileSystem checked ? checked.getRawFileSystem() : files;
    }

    private void warn(String verb, Exception cause) {
        warnings.once("The history in " + Secrets.paths(List.of(folder)) + " cannot be " + verb + " ("
                + cause.getClass().getSimpleName() + "), so queries are sampled each time");
    }
}
