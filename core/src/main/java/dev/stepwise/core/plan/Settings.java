package dev.stepwise.core.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.stepwise.core.decision.JoinStrategy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Values for some settings. What is absent is left to the next authority: user, then planner, then session. */
public final class Settings {
    public static final Settings NONE = new Settings(Map.of());

    private final Map<Setting<?>, Object> values;

    private Settings(Map<Setting<?>, Object> values) {
        this.values = Map.copyOf(values);
    }

    public <T> Settings with(Setting<T> setting, T value) {
        return overriddenBy(new Settings(Map.of(setting, requireNonNull(value))));
    }

    /** With a value that {@link #text} has written. */
    public <T> Settings withText(Setting<T> setting, String text) {
        return with(setting, setting.parse(text));
    }

    public Settings overriddenBy(Settings stronger) {
        Map<Setting<?>, Object> merged = new HashMap<>(values);
        merged.putAll(stronger.values);
        return new Settings(merged);
    }

    public Settings only(Predicate<Setting<?>> kept) {
        Map<Setting<?>, Object> rest = new HashMap<>(values);
        rest.keySet().removeIf(kept.negate());
        return new Settings(rest);
    }

    public Settings without(Setting<?>... dropped) {
        return only(setting -> !List.of(dropped).contains(setting));
    }

    /** Those that have a value, in the order in which they are shown. */
    public List<Setting<?>> keys() {
        return Setting.ALL.stream().filter(this::has).toList();
    }

    public <T> Optional<T> get(Setting<T> setting) {
        return Optional.ofNullable(values.get(setting)).map(setting::cast);
    }

    /** The value of a setting that has one, as Spark's options take it. */
    public String text(Setting<?> setting) {
        Object value = requireNonNull(values.get(setting));
        return value instanceof Enum<?> constant ? constant.name() : value.toString();
    }

    public boolean has(Setting<?> setting) {
        return values.containsKey(setting);
    }

    /** Whether the setting is present with this value. */
    public <T> boolean is(Setting<T> setting, T value) {
        return Objects.equals(value, values.get(setting));
    }

    public Optional<JoinStrategy> strategy() {
        return get(Setting.JOIN);
    }

    /** A broadcast that waits for no measurement, so that the step is not planned to shuffle. */
    public boolean isFinalBroadcast() {
        return strategy().filter(JoinStrategy::isBroadcast).isPresent() && !has(Setting.MEMORY_LIMIT);
    }

    /** Whether the strategy holds only if the extension confirms it while the query runs. */
    public boolean isConditional() {
        return has(Setting.MEMORY_LIMIT) || has(Setting.RESERVE);
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings settings && values.equals(settings.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return keys().stream()
                .map(setting -> setting + "="
                        + (values.get(setting) instanceof Long bytes
                                ? Quantities.bytes(bytes.doubleValue())
                                : values.get(setting)))
                .collect(joining(", "));
    }
}
