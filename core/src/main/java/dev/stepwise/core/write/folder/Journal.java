package dev.stepwise.core.write.folder;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Makes several renames one change. They are listed in a file first, and deleting that file commits them; while it is there,
 * anyone can undo them, any number of times.
 */
record Journal(FileSystem files, Path file) {
    private static final int VERSION = 1;

    /** Paths are relative to the folder that holds the target, so that they outlast its being moved or mounted elsewhere. */
    record Move(String from, String to) {}

    record Stored(int version, List<Move> moves) {}

    boolean isOpen() throws IOException {
        return files.exists(file);
    }

    void apply(Path base, List<Move> moves) throws IOException {
        for (Move move : moves) {
            // Undoing takes a missing source for a rename that was made.
            if (!files.exists(resolved(base, move.from()))) {
                throw new IOException(resolved(base, move.from()) + " is gone");
            }
        }
        Path draft = file.suffix(".draft");
        try (OutputStream out = files.create(draft)) {
            new ObjectMapper().writeValue(out, new Stored(VERSION, moves));
        }
        rename(draft, file);
        for (Move move : moves) {
            rename(resolved(base, move.from()), resolved(base, move.to()));
        }
        close();
    }

    void undo(Path base) throws IOException {
        if (!isOpen()) {
            return;
        }
        Stored stored;
        try (InputStream in = files.open(file)) {
            stored = new ObjectMapper().readValue(in, Stored.class);
        }
        if (stored.version() != VERSION) {
            throw new IOException(file + " is of a newer release of Stepwise, which must undo it");
        }
        for (Move move : Lists.reverse(stored.moves())) {
            Path from = resolved(base, move.from());
            Path to = resolved(base, move.to());
            if (!files.exists(to)) {
                continue;
            }
            boolean putAside = to.toString().startsWith(file.getParent().toString());
            if (putAside && files.exists(from)) {
                // Empty folders are left of new files that have just gone back. Anything else is someone's data.
                if (files.listFiles(from, true).hasNext()) {
                    throw new IOException(
                            "cannot restore " + from + ", which exists again; its old files are in " + to);
                }
                files.delete(from, true);
            }
            if (!files.exists(from)) {
                rename(to, from);
            }
        }
        close();
    }

    private void close() throws IOException {
        if (!files.delete(file, false)) {
            throw new IOException("cannot delete " + file);
        }
    }

    static Path resolved(Path base, String relative) {
        return new Path(base, new Path(null, null, "./" + relative));
    }

    private void rename(Path from, Path to) throws IOException {
        // Hadoop would move a folder into one that exists, and reports a failure only by its result.
        if (files.exists(to) || !files.mkdirs(to.getParent()) || !files.rename(from, to)) {
            throw new IOException("cannot rename " + from + " to " + to);
        }
    }
}
