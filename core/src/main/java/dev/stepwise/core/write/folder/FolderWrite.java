package dev.stepwise.core.write.folder;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Secrets;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One writer's hold on a folder. Each writer makes a {@link Claim} beside the folder and then looks for others, which needs no
 * atomic operation: of two at once, at least one sees the other and gives up.
 */
public final class FolderWrite implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(FolderWrite.class);

    private final FileSystem files;
    private final Path target;
    private final Claim claim;

    private FolderWrite(FileSystem files, Path target) throws IOException {
        this.files = files;
        this.target = target;
        this.claim = new Claim(files, claims(target));
    }

    /** Refuses while another writer is at work, and undoes what a dead one left unfinished. */
    public static FolderWrite open(Path folder, Configuration hadoop) throws IOException {
        FileSystem files = folder.getFileSystem(hadoop);
        Path target = canonical(files, folder);
        if (target.getParent() == null) {
            throw new IOException("a root has no room beside it for the new files; write to a folder in it");
        }
        FolderWrite write = new FolderWrite(files, target);
        try {
            write.takeOver();
            return write;
        } catch (IOException | RuntimeException e) {
            write.close();
            throw e;
        }
    }

    /** For a reader, which must not see a folder in the middle of its renames. */
    public static void recover(Path folder, Configuration hadoop) {
        try {
            FileSystem files = folder.getFileSystem(hadoop);
            if (isHalfWritten(files, canonical(files, folder))) {
                open(folder, hadoop).close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    private static boolean isHalfWritten(FileSystem files, Path target) {
        try {
            for (FileStatus other : target.getParent() == null ? new FileStatus[0] : files.listStatus(claims(target))) {
                if (journal(files, other.getPath()).isOpen()) {
                    return true;
                }
            }
            return false;
        } catch (IOException noClaimsOrNoRightToSeeThem) {
            return false;
        }
    }

    /** So that every spelling of a path, and a link to it, meets the same claims. */
    private static Path canonical(FileSystem files, Path folder) throws IOException {
        Path qualified = files.makeQualified(folder);
        return qualified.toUri().getScheme().equals("file")
                ? new Path("file", null, new File(qualified.toUri().getPath()).getCanonicalPath())
                : qualified;
    }

    private static Path claims(Path target) {
        return Journal.resolved(target.getParent(), "." + target.getName() + ".stepwise");
    }

    private static Journal journal(FileSystem files, Path claim) {
        return new Journal(files, new Path(claim, "journal.json"));
    }

    private void takeOver() throws IOException {
        List<Path> others = Stream.of(files.listStatus(claims(target)))
                .map(FileStatus::getPath)
                .filter(other -> !other.getName().equals(claim.folder().getName()))
                .toList();
        for (Path other : others) {
            if (claim.isRivalledBy(other)) {
                throw new QueryException(
                        "another process or thread is writing " + Secrets.paths(List.of(target.toString()))
                                + ". If it was killed on another host, try again after " + Claim.LEASE.toMinutes()
                                + " minutes.");
            }
        }
        for (Path other : others) {
            claim.revoke(other);
            journal(files, other).undo(target.getParent());
            files.delete(other, true);
        }
    }

    public String scheme() {
        return target.toUri().getScheme();
    }

    public FolderContents existing() {
        return new FolderContents(files, target);
    }

    /** Where the new files are to be written. */
    public Path staging() {
        return new Path(claim.folder(), "new");
    }

    public Path scratch() {
        return new Path(claim.folder(), "trial");
    }

    /** Puts the staged folder in the target's place, and gives its data files. */
    public List<Path> replaceAll() throws IOException {
        List<Path> staged = staged();
        return commit(files.exists(target) ? List.of(target) : List.of(), List.of(staging()), staged);
    }

    /** Removes these folders of the target, adds the staged data files, and gives those. */
    public List<Path> replace(List<Path> partitions) throws IOException {
        List<Path> staged = staged();
        return commit(partitions, files.exists(target) ? staged : List.of(staging()), staged);
    }

    private List<Path> staged() throws IOException {
        return new FolderContents(files, staging()).dataFiles(Integer.MAX_VALUE);
    }

    private List<Path> commit(List<Path> removed, List<Path> added, List<Path> dataFiles) throws IOException {
        FolderContents base = new FolderContents(files, target.getParent());
        Function<Path, String> relative = path -> String.join("/", base.names(path));
        List<Journal.Move> moves = new ArrayList<>();
        removed.forEach(old -> moves.add(new Journal.Move(
                relative.apply(old), relative.apply(new Path(claim.folder(), "old/" + moves.size())))));
        added.forEach(staged -> moves.add(new Journal.Move(relative.apply(staged), relative.apply(published(staged)))));
        if (!claim.holds()) {
            throw new IOException("another writer took over, since this one gave no sign of life for "
                    + Claim.LEASE.toMinutes() + " minutes");
        }
        journal(files, claim.folder()).apply(target.getParent(), moves);
        return dataFiles.stream().map(this::published).toList();
    }

    private Path published(Path staged) {
        List<String> names = new FolderContents(files, staging()).names(staged);
        return names.isEmpty() ? target : Journal.resolved(target, String.join("/", names));
    }

    /** Undoes an unfinished commit. Where even that fails, the claim stays for the next run to undo. */
    @Override
    public void close() throws IOException {
        try {
            journal(files, claim.folder()).undo(target.getParent());
        } catch (IOException | RuntimeException e) {
            claim.release();
            throw e;
        }
        try {
            claim.release();
            files.delete(claim.folder(), true);
            if (files.listStatus(claims(target)).length == 0) {
                files.delete(claims(target), false);
            }
        } catch (IOException e) {
            // The write has happened or not by now, and must be reported as that.
            LOG.info(
                    "The next write clears away {}",
                    Secrets.paths(List.of(claim.folder().toString())));
        }
    }
}
