package dev.stepwise.core.compile;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.JoinStrategy;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;

/**
 * A step's settings on their way to the session extension, as metadata on the step's key columns.
 *
 * @param ordinal greater than that of every step below; a column keeps its tag after its step, so the greatest wins
 * @param explicit the settings that the user made, as opposed to the planner
 * @param side which input of a join the column is in
 */
public record StepTag(long ordinal, String step, Set<Setting> explicit, Join.Side side, Map<Setting, String> values) {
    public static final String KEY = "stepwise";

    static StepTag of(long ordinal, Label label, Join.Side side, Settings settings) {
        Map<Setting, String> values = new EnumMap<>(Setting.class);
        settings.values()
                .forEach((setting, value) ->
                        values.put(setting, value instanceof Enum<?> constant ? constant.name() : value.toString()));
        return new StepTag(ordinal, label.toString(), label.tuning().values().keySet(), side, Map.copyOf(values));
    }

    Metadata toMetadata(String column) {
        MetadataBuilder tag = new MetadataBuilder()
                .putString("column", column)
                .putLong("ordinal", ordinal)
                .putString("step", step)
                .putStringArray("explicit", explicit.stream().map(Setting::name).toArray(String[]::new))
                .putString("side", side.name());
        values.forEach((setting, value) -> tag.putString(setting.name(), value));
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
        Map<Setting, String> values = Arrays.stream(Setting.values())
                .filter(setting -> tag.contains(setting.name()))
                .collect(Collectors.toUnmodifiableMap(setting -> setting, setting -> tag.getString(setting.name())));
        return Optional.of(new StepTag(
                tag.getLong("ordinal"),
                tag.getString("step"),
                Arrays.stream(tag.getStringArray("explicit"))
                        .map(Setting::valueOf)
                        .collect(toSet()),
                Join.Side.valueOf(tag.getString("side")),
                values));
    }

    public Optional<Long> number(Setting setting) {
        return Optional.ofNullable(values.get(setting)).map(Long::valueOf);
    }

    public boolean is(Setting setting, boolean value) {
        return String.valueOf(value).equals(values.get(setting));
    }

    public Optional<JoinStrategy> strategy() {
        return Optional.ofNullable(values.get(Setting.JOIN)).map(JoinStrategy::valueOf);
    }
}
