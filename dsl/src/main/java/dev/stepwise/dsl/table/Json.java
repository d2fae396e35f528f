package dev.stepwise.dsl.table;

import com.google.common.collect.Lists;
import dev.stepwise.core.io.text.ImmutableTextOptions;
import dev.stepwise.core.io.text.JsonInput;
import java.util.List;

/** JSON files, with the options that settle what a file cannot show by itself. */
public final class Json extends TextFiles<Json> {
    private Json(List<String> paths, ImmutableTextOptions options) {
        super(paths, options);
    }

    public static Json files(String path, String... more) {
        return new Json(
                Lists.asList(path, more),
                ImmutableTextOptions.builder().owner("Json").build());
    }

    @Override
    Json with(ImmutableTextOptions changed) {
        return new Json(paths, changed);
    }

    JsonInput input() {
        return new JsonInput(paths, options);
    }
}
