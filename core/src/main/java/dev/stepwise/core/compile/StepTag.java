package dev.stepwise.core.compile;

import static java.util.stream.Collectors.toSet;

import com.google.common.primitives.Longs;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;

/**
 * A step's settings on their way to the session extension, as metadata on the step's key columns.
 *
 * @param ordinal greater than that of every step below; a column keeps its tag after its step, so the greatest wins
 * @param step for messages
 * @param explicit the settings that the user made, as opposed to the planner
 * @param side which input of a join the column is in
 * @param broadcastBudget what the query's broadcasts may take together, if no other query has any
 * @param broadcastLimit what one of them may take
 * @param counted see {@link Extension#counted}
 */
public record StepTag(
        long ordinal,
        String step,
        Set<Setting<?>> explicit,
        Join.Side side,
        Settings settings,
        long broadcastBudget,
        long broadcastLimit,
        Optional<List<Long>> counted) {
    public static final String KEY = "stepwise";

    /** The name under which a plan from Spark's optimiser tags a key. Spark 4.0 drops an alias that only takes metadata away, so it is a new one. */
    public static String columnOf(String key) {
        return key + "_stepwise";
    }

    public Metadata toMetadata(String column) {
        MetadataBuilder tag = new MetadataBuilder()
                .putString("column", column)
                .putLong("ordinal", ordinal)
                .putString("step", step)
                .putStringArray(
                        "explicit",
                        explicit.stream().map(Setting::toString).sorted().toArray(String[]::new))
                .putString("side", side.name())
                .putLong("broadcastBudget", broadcastBudget)
                .putLong("broadcastLimit", broadcastLimit);
        counted.ifPresent(versions -> tag.putLongArray("counted", Longs.toArray(versions)));
        settings.keys().forEach(setting -> tag.putString(setting.toString(), settings.text(setting)));
        return new MetadataBuilder().putMetadata(KEY, tag.build()).build();
    }

    /** Whether the metadata has a tag that was put on a column of another name. */
    public static boolean isInherited(Metadata metadata, String column) {
        return metadata.contains(KEY)
                && !metadata.getMetadata(KEY).getString("column").equals(column);
    }

    public static Optional<StepTag> in(Metadata metadata) {
        if (!metadata.contains(KEY)) {
            return Optional.empty();
        }
        Metadata tag = metadata.getMetadata(KEY);
        List<String> explicit = List.of(tag.getStringArray("explicit"));
        Settings settings = Settings.NONE;
        for (Setting<?> setting : Setting.ALL) {
            if (tag.contains(setting.toString())) {
                settings = settings.withText(setting, tag.getString(setting.toString()));
            }
        }
        return Optional.of(new StepTag(
                tag.getLong("ordinal"),
                tag.getString("step"),
                Setting.ALL.stream()
                        .filter(setting -> explicit.contains(setting.toString()))
                        .collect(toSet()),
                Join.Side.valueOf(tag.getString("side")),
                settings,
                tag.getLong("broadcastBudget"),
                tag.getLong("broadcastLimit"),
                tag.contains("counted") ? Optional.of(Longs.asList(tag.getLongArray("counted"))) : Optional.empty()));
    }
}
