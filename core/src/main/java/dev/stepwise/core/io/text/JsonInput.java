package dev.stepwise.core.io.text;

import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.OpenedTable;
import dev.stepwise.core.io.Reading;
import dev.stepwise.core.io.files.Listing;
import dev.stepwise.core.log.Secrets;
import dev.stepwise.core.session.Sessions;
import java.util.List;
import java.util.OptionalLong;

/** JSON Lines files, folders or globs: one object to a line. */
public record JsonInput(List<String> paths) implements Input {
    @Override
    public OpenedTable open(Reading reading) {
        Sessions.requireClassic(
                reading.spark(),
                "Parsing JSON files",
                "bind them with format(\"json\", options, path), for Spark's own reader");
        Listing listing = Listing.of(reading.spark(), paths, reading.fields());
        List<TextSource.Group> groups = listing.files().isEmpty()
                ? List.of()
                : List.of(TextSource.Group.ofLines(reading.spark(), listing.files(), new JsonLines(reading.fields())));
        return new TextSource(reading, listing, groups, OptionalLong.empty()).source();
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public String describe() {
        return Secrets.paths(paths);
    }
}
