package dev.stepwise.core.io.files;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.io.Reading;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.schema.Binder;
import dev.stepwise.core.schema.ColumnNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Checks the column names of a table's files, which may have been written at different times. */
public final class Headers {
    private Headers() {}

    /**
     * The nullable columns that some files lack. That is refused where another of such a file's columns could be the same
     * under a different name.
     *
     * @param headers the column names of one file of each layout, by that file
     * @throws QueryException listing every mismatch
     */
    public static Set<String> lacking(Reading reading, Listing listing, Map<String, List<String>> headers) {
        Set<String> lacking = new HashSet<>();
        List<String> problems = new ArrayList<>();
        List<String> declared = reading.fields().stream().map(Field::column).toList();
        headers.forEach((file, names) -> {
            List<String> own = new ArrayList<>();
            for (Field field : reading.fields()) {
                if (listing.partitionColumn(field).isPresent()) {
                    continue;
                }
                Stream<String> distinctFromIt = Stream.concat(
                        declared.stream(),
                        headers.values().stream()
                                .filter(other -> ColumnNames.has(other, field.column()))
                                .flatMap(List::stream));
                if (ColumnNames.isLacking(
                        field,
                        names,
                        declared,
                        distinctFromIt.toList(),
                        reading.mayLack().contains(field.column()))) {
                    lacking.add(field.column());
                } else {
                    ColumnNames.find(field, names, declared, field.column(), own);
                }
            }
            if (!own.isEmpty()) {
                problems.add(Binder.mismatch(reading.table(), Listing.shown(file), own)
                        .getMessage());
            }
        });
        QueryException.throwIfAny(problems);
        return lacking;
    }
}
