package dev.stepwise.tests.write;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.write.ChangeTable.CHANGE;
import static dev.stepwise.tests.write.EntryTable.ENTRY;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.stepwise.annotations.Col;
import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.tests.support.OwnSpark;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("delta")
class DeltaTest extends TransactionalOperations {
    @Table
    record Change(long id, String text, @Col("_change_type") String kind) {}

    private String path() {
        return folder.resolve("log").toString();
    }

    @Override
    Map<String, Object> options() {
        return ImmutableMap.<String, Object>builder()
                .putAll(OwnSpark.DELTA)
                .put("spark.databricks.delta.properties.defaults.enableChangeDataFeed", true)
                .build();
    }

    @Override
    Sink sink() {
        return Sink.delta(path());
    }

    @Override
    Binding<EntryCols> stored() {
        return ENTRY.format("delta", Map.of(), path());
    }

    @Test
    void theChangeDataFeedIsASource() {
        write(Log.days("old", 1, 2), w -> w);
        write(Log.days("new", 2), w -> w.mergeBy(e -> e.id));
        var changes = CHANGE.format("delta", Map.of("readChangeFeed", "true", "startingVersion", "1"), path());

        assertThat(stepwise().list(from(changes).orderBy(c -> c.text)))
                .containsExactly(new Change(2, "new", "update_postimage"), new Change(2, "old", "update_preimage"));
    }
}
