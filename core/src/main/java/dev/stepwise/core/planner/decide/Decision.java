package dev.stepwise.core.planner.decide;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Settings;
import java.util.List;

/** The settings of one step, and why. */
public record Decision(Settings settings, List<Reason> reasons) {
    public static final Decision NONE = new Decision(Settings.NONE, List.of());

    public static Decision of(Settings settings, Reason.Kind kind, String words) {
        return new Decision(settings, List.of(kind.because(words)));
    }

    /** Both decisions' settings and reasons; where they set the same thing, the other wins. */
    public Decision and(Decision other) {
        return new Decision(settings.overriddenBy(other.settings), Plans.concat(reasons, other.reasons));
    }

    public boolean broadcasts() {
        return settings.strategy().filter(JoinStrategy::isBroadcast).isPresent();
    }
}
