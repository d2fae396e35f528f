package dev.stepwise.tests.write;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** Another file system, with a hook around every call that a commit makes. */
public final class FaultyFiles extends FilterFileSystem {
    /** One call of the file system. */
    interface Call<T> {
        T run() throws IOException;
    }

    /** Makes the call, or does not. */
    interface Hook {
        <T> T around(String name, Call<T> call) throws IOException;
    }

    /**
     * A file system to test on.
     *
     * @param copies whether a rename is to be a copy that can be cut off, as between two disks, and {@code setTimes} is to do nothing
     */
    record Store(FileSystem files, Path root, boolean copies) {
        /** Under which the store's paths go through the hook. */
        Configuration with(Hook hook) {
            return new Hooked(this, hook);
        }

        Configuration plain() {
            return with(new Hook() {
                @Override
                public <T> T around(String name, Call<T> call) throws IOException {
                    return call.run();
                }
            });
        }
    }

    private static final class Hooked extends Configuration {
        private final Store store;
        private final Hook hook;

        Hooked(Store store, Hook hook) {
            super(false);
            this.store = store;
            this.hook = hook;
            String scheme = store.files().getUri().getScheme();
            set("fs." + scheme + ".impl", FaultyFiles.class.getName());
            setBoolean("fs." + scheme + ".impl.disable.cache", true);
        }
    }

    private Hook hook;
    private boolean copies;

    @Override
    public void initialize(URI name, Configuration hadoop) {
        Hooked hooked = (Hooked) hadoop;
        fs = hooked.store.files();
        copies = hooked.store.copies();
        hook = hooked.hook;
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        return hook.around("status " + path.getName(), () -> fs.getFileStatus(path));
    }

    @Override
    public FileStatus[] listStatus(Path path) throws IOException {
        return hook.around("list " + path.getName(), () -> fs.listStatus(path));
    }

    @Override
    public FSDataInputStream open(Path path, int buffer) throws IOException {
        return hook.around("open " + path.getName(), () -> fs.open(path, buffer));
    }

    @Override
    public boolean mkdirs(Path path) throws IOException {
        return hook.around("mkdirs " + path.getName(), () -> fs.mkdirs(path));
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        return hook.around("delete " + path.getName(), () -> fs.delete(path, recursive));
    }

    @Override
    public void setTimes(Path path, long modified, long accessed) throws IOException {
        if (!copies) {
            fs.setTimes(path, modified, accessed);
        }
    }

    /** The first half of the content arrives with one call, and the rest with another. */
    @Override
    public FSDataOutputStream create(
            Path path,
            FsPermission permission,
            boolean overwrite,
            int buffer,
            short replicas,
            long block,
            Progressable progress)
            throws IOException {
        FSDataOutputStream file = hook.around("create " + path.getName(), () -> fs.create(path, overwrite));
        return new FSDataOutputStream(
                new ByteArrayOutputStream() {
                    @Override
                    public void close() throws IOException {
                        if (count > 0) {
                            hook.around("write " + path.getName(), () -> {
                                file.write(buf, 0, count / 2);
                                file.flush();
                                return file;
                            });
                        }
                        hook.around("close " + path.getName(), () -> {
                            file.write(buf, count / 2, count - count / 2);
                            file.close();
                            return file;
                        });
                    }
                },
                null);
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        if (!copies) {
            return hook.around("rename " + from.getName(), () -> fs.rename(from, to));
        }
        try (InputStream in = open(from);
                OutputStream out = create(to)) {
            in.transferTo(out);
        }
        return delete(from, false);
    }
}
