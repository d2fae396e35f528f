package dev.stepwise.core.write.folder;

import dev.stepwise.core.catalyst.CatalogTables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** What a folder holds, as Spark's readers see it. It need not exist. */
public record FolderContents(FileSystem files, Path folder) {
    /** What the path is, if renaming files in it would break something. */
    public Optional<String> foreignOwner() throws IOException {
        if (files.exists(folder) && !files.getFileStatus(folder).isDirectory()) {
            return Optional.of("a file");
        }
        if (files.exists(new Path(folder, "_delta_log"))) {
            return Optional.of("a Delta table; use Sink.delta(...)");
        }
        if (files.exists(new Path(folder, "_spark_metadata"))) {
            return Optional.of("the output of a stream");
        }
        return children(new Path(folder, "metadata")).stream()
                        .anyMatch(file -> file.getPath().getName().endsWith(".metadata.json"))
                ? Optional.of("an Iceberg table; use Sink.table(...)")
                : Optional.empty();
    }

    public Optional<Path> anyDataFile() throws IOException {
        return dataFiles(1).stream().findFirst();
    }

    List<Path> dataFiles(int most) throws IOException {
        List<Path> found = new ArrayList<>();
        collect(folder, found, most);
        return found;
    }

    private void collect(Path below, List<Path> found, int most) throws IOException {
        for (FileStatus child : children(below)) {
            if (found.size() < most && child.isDirectory()) {
                collect(child.getPath(), found, most);
            } else if (found.size() < most) {
                found.add(child.getPath());
            }
        }
    }

    /** What stands before the equals sign in the name of each folder above a file. */
    public List<String> folderColumns(Path file) {
        return names(file.getParent()).stream()
                .map(name -> String.valueOf(CatalogTables.partitionValue(name.split("=", -1)[0])))
                .toList();
    }

    /** The folders this far down, each with what follows the equals sign in its name and those above. */
    public Map<Path, List<String>> partitions(int depth) throws IOException {
        List<Path> level = List.of(folder);
        for (int i = 0; i < depth; i++) {
            List<Path> below = new ArrayList<>();
            for (Path parent : level) {
                children(parent).stream()
                        .filter(child ->
                                child.isDirectory() && child.getPath().getName().contains("="))
                        .forEach(child -> below.add(child.getPath()));
            }
            level = below;
        }
        return level.stream()
                .collect(Collectors.toMap(
                        path -> path,
                        path -> names(path).stream()
                                .map(name -> name.substring(name.indexOf('=') + 1))
                                .toList()));
    }

    /** From this folder down to a path in it. */
    List<String> names(Path path) {
        List<String> names = new ArrayList<>();
        for (Path at = path; at.depth() > folder.depth(); at = at.getParent()) {
            names.add(0, at.getName());
        }
        return names;
    }

    private List<FileStatus> children(Path parent) throws IOException {
        return !files.exists(parent)
                ? List.of()
                : Stream.of(files.listStatus(parent, path -> !path.getName().matches("(?s)\\..*|_[^=]*")))
                        .sorted()
                        .toList();
    }
}
