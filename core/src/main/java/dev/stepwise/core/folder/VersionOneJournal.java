package dev.stepwise.core.folder;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Secrets;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Undoes a commit of version 1, which lies beside the table in {@code .NAME.stepwise/PID@HOST@UUID}. It renamed the old files into that
 * claim and the new ones out of it, and its journal lists the renames relative to the table's parent.
 */
record VersionOneJournal(FileSystem files, Path claim) {
    private static final Duration LEASE = Duration.ofMinutes(2);
    private static final Pattern CLAIM = Pattern.compile("(\\d+)@(.*)@[^@]*");

    record Move(String from, String to) {}

    record Stored(int version, List<Move> moves) {}

    /** Gives whether there was one to undo. */
    static boolean undoAt(CommitLog log) throws IOException {
        FileSystem files = log.files();
        Path folder = log.table();
        Path table = folder.toUri().getScheme().equals("file")
                ? new Path("file", null, new File(folder.toUri().getPath()).getCanonicalPath())
                : folder;
        if (table.isRoot()) {
            return false;
        }
        Path claims = FolderContents.resolved(table.getParent(), "." + table.getName() + CommitLog.FOLDER);
        FileStatus[] found;
        try {
            found = files.listStatus(claims);
        } catch (IOException | UnsupportedOperationException noClaimsOrNoRightToSeeThem) {
            return false;
        }
        boolean undid = false;
        for (FileStatus claim : found) {
            undid |= new VersionOneJournal(files, claim.getPath()).undo(table);
        }
        if (undid && files.exists(folder)) {
            // So that readers do not trust a listing that Spark has cached.
            log.create();
            log.mark(UUID.randomUUID().toString(), CommitLog.Mark.REVOKED);
        }
        if (undid && files.listStatus(claims).length == 0) {
            files.delete(claims, false);
        }
        return undid;
    }

    private boolean undo(Path table) throws IOException {
        Path journal = new Path(claim, "journal.json");
        if (!files.exists(journal)) {
            return false;
        }
        if (mayBeAlive()) {
            throw new QueryException(Secrets.paths(List.of(table.toString()))
                    + " is being written by an earlier release of Stepwise. If that was killed, try again after "
                    + LEASE.toMinutes() + " minutes.");
        }
        Stored stored;
        try (InputStream in = files.open(journal)) {
            stored = new ObjectMapper().readValue(in, Stored.class);
        }
        for (Move move : Lists.reverse(stored.moves())) {
            moveBack(
                    FolderContents.resolved(table.getParent(), move.from()),
                    FolderContents.resolved(table.getParent(), move.to()));
        }
        if (!files.delete(journal, false) || !files.delete(claim, true)) {
            throw new IOException("cannot delete " + claim);
        }
        return true;
    }

    private boolean mayBeAlive() throws IOException {
        Matcher name = CLAIM.matcher(claim.getName());
        String host = ManagementFactory.getRuntimeMXBean()
                .getName()
                .replaceFirst("^\\d+@", "")
                .replaceAll("[^\\w.-]", "_");
        boolean ended = name.matches()
                && name.group(2).equals(host)
                && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty();
        return !ended
                && files.exists(new Path(claim, "alive"))
                && Stream.of(files.listStatus(claim))
                        .filter(FileStatus::isFile)
                        .anyMatch(file -> System.currentTimeMillis() - file.getModificationTime() < LEASE.toMillis());
    }

    private void moveBack(Path from, Path to) throws IOException {
        if (!files.exists(to)) {
            return;
        }
        boolean old = to.toString().startsWith(claim.toString());
        if (!old && files.exists(from)) {
            // The rename was not made, or it copied and was cut off.
            if (files.getFileStatus(to).isFile()) {
                files.delete(to, false);
            }
            return;
        }
        if (files.exists(from)) {
            if (files.listFiles(from, true).hasNext()) {
                throw new IOException("cannot restore " + from + ", which exists again; its old files are in " + to);
            }
            files.delete(from, true);
        }
        if (!files.mkdirs(from.getParent()) || !files.rename(to, from)) {
            throw new IOException("cannot rename " + to + " to " + from);
        }
    }
}
