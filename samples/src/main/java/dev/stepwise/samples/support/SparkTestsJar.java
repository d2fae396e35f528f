package dev.stepwise.samples.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The jar of Spark's own tests, which holds the TPC-DS queries and Spark's test queries. The build puts it beside the classes. */
public final class SparkTestsJar {
    private SparkTestsJar() {}

    /** The text of each file in the folder or below it whose name ends so, by its path within the folder. */
    public static SortedMap<String, String> files(String folder, String ending) {
        try (FileSystem jar = FileSystems.newFileSystem(location());
                Stream<Path> files = Files.walk(jar.getPath(folder))) {
            SortedMap<String, String> texts = new TreeMap<>();
            for (Path file :
                    files.filter(path -> path.toString().endsWith(ending)).toList()) {
                texts.put(
                        jar.getPath(folder).relativize(file).toString(),
                        new String(Files.readAllBytes(file), StandardCharsets.UTF_8));
            }
            return texts;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path location() {
        URL classes = SparkTestsJar.class.getProtectionDomain().getCodeSource().getLocation();
        return Path.of(URI.create(classes.toString())).resolveSibling("spark-sql_2.13-tests.jar");
    }
}
