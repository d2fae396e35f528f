package dev.stepwise.core.io.files;

import dev.stepwise.core.schema.ColumnNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The folder above paths that lead into partitions, such as {@code t/day=1} or {@code t/day=2026*}. Spark finds partition
 * columns only below the folder that it is told of.
 *
 * @param columns those that the paths themselves name
 */
public record PartitionRoot(String folder, List<String> columns) {
    /** Empty unless every path names a declared column, below one folder. */
    static Optional<PartitionRoot> of(List<String> paths, List<String> declared) {
        Set<String> folders = new HashSet<>();
        List<String> columns = new ArrayList<>();
        for (String path : paths) {
            List<String> names = List.of(path.split("/", -1));
            List<Integer> named = IntStream.range(0, names.size())
                    .filter(i -> names.get(i).contains("=") && ColumnNames.has(declared, column(names.get(i))))
                    .boxed()
                    .toList();
            if (named.isEmpty()) {
                return Optional.empty();
            }
            folders.add(named.get(0) == 0 ? "." : String.join("/", names.subList(0, named.get(0))) + "/");
            named.forEach(i -> columns.add(column(names.get(i))));
        }
        return folders.stream()
                .filter(folder -> folders.size() == 1 && !folder.matches("(?s).*[*?\\[{].*"))
                .map(folder -> new PartitionRoot(folder, columns))
                .findFirst();
    }

    private static String column(String name) {
        return name.substring(0, name.indexOf('='));
    }
}
