package dev.stepwise.core.planner.decide;

import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds explicit tunings that conflict, on the query as written so that the answer does not vary with the data. */
public final class TuningConflicts {
    private TuningConflicts() {}

    public static List<String> in(Step plan) {
        List<String> conflicts = new ArrayList<>();
        for (List<Step> group :
                new SharedShuffles(Plans.steps(plan), join -> join.label().tuning(), scan -> List.of()).groups()) {
            Map<Setting<?>, Label> setBy = new HashMap<>();
            for (Step step : group) {
                for (Setting<?> setting :
                        step.label().tuning().only(Setting::isOfShuffle).keys()) {
                    Label earlier = setBy.computeIfAbsent(setting, first -> step.label());
                    Settings before = earlier.tuning().only(setting::equals);
                    Settings own = step.label().tuning().only(setting::equals);
                    if (!before.equals(own)) {
                        conflicts.add(earlier + " and " + step.label() + " share one shuffle but set " + before
                                + " and " + own + "; tune one of them");
                    }
                }
            }
        }
        return conflicts;
    }
}
