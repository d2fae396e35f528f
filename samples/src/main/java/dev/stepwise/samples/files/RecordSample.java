package dev.stepwise.samples.files;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Messages;
import dev.stepwise.dsl.table.Declarations;
import dev.stepwise.samples.support.Workspace;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Saves typing out a table's columns. */
@Command(name = "record", description = "Prints the annotated record for a file or folder.")
public final class RecordSample implements Runnable {
    @Parameters(index = "0", paramLabel = "CLASS", description = "The record's name")
    private String name = "";

    @Parameters(index = "1", paramLabel = "PATH")
    private String path = "";

    @Option(
            names = "--format",
            description = "csv, json, orc or parquet; by default the path's ending, or else parquet")
    private Optional<String> format = Optional.empty();

    @Mixin
    private TextFlags flags = new TextFlags();

    @Override
    public void run() {
        String kind = format.or(() -> TextFlags.formatOf(path)).orElse("parquet");
        try (Workspace workspace = Workspace.open()) {
            System.out.print(
                    kind.equals("csv") || kind.equals("tsv")
                            ? Declarations.of(name, workspace.spark(), flags.csv(List.of(path)))
                            : kind.equals("parquet")
                                    ? Declarations.ofParquet(name, workspace.spark(), TextFlags.literal(path))
                                    : Declarations.of(
                                            name,
                                            workspace
                                                    .spark()
                                                    .read()
                                                    .format(kind)
                                                    .load(TextFlags.literal(path))));
        } catch (Exception e) {
            throw TextFlags.reworded(
                    new QueryException("cannot declare " + path + " as " + kind + ": " + Messages.firstLine(e), e));
        }
    }
}
