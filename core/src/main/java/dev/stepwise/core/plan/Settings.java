package dev.stepwise.core.plan;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Values for some settings. What is absent is left to the next authority: user, then planner, then session. */
public record Settings(Map<Setting, Object> values) {
    public static final Settings NONE = new Settings(Map.of());

    public Settings {
        values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    public Settings with(Setting setting, Object value) {
        return overriddenBy(new Settings(Map.of(setting, value)));
    }

    public Settings overriddenBy(Settings stronger) {
        Map<Setting, Object> merged = new TreeMap<>(values);
        merged.putAll(stronger.values);
        return new Settings(merged);
    }

    public Settings only(Predicate<Setting> kept) {
        Map<Setting, Object> rest = new TreeMap<>(values);
        rest.keySet().removeIf(kept.negate());
        return new Settings(rest);
    }

    public boolean has(Setting setting) {
        return values.containsKey(setting);
    }

    /** Whether the setting is present with this value. */
    public boolean is(Setting setting, Object value) {
        return value.equals(values.get(setting));
    }

    public OptionalLong number(Setting setting) {
        return values.get(setting) instanceof Number number
                ? OptionalLong.of(number.longValue())
                : OptionalLong.empty();
    }

    public Optional<JoinStrategy> strategy() {
        return Optional.ofNullable((JoinStrategy) values.get(Setting.JOIN));
    }

    /** A broadcast that waits for no measurement, so that the step never shuffles. */
    public boolean isFinalBroadcast() {
        return strategy().filter(JoinStrategy::isBroadcast).isPresent() && !has(Setting.MEMORY_LIMIT);
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    @Override
    public String toString() {
        return values.entrySet().stream()
                .map(entry -> entry.getKey().show(entry.getValue()))
                .collect(joining(", "));
    }
}
