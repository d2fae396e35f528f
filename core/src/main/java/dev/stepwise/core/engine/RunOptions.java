package dev.stepwise.core.engine;

import dev.stepwise.core.io.Input;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.stats.Profile;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What a runner adds to its session's options.
 *
 * @param bindings the data of the tables that a query names without any
 * @param profileOverride makes the profile that the planner sees from the measured one; history is then left out
 */
public record RunOptions(
        Map<TableSpec, Input> bindings, boolean rewrites, Optional<UnaryOperator<Profile>> profileOverride) {
    public static final RunOptions NONE = new RunOptions(Map.of(), true, Optional.empty());
}
