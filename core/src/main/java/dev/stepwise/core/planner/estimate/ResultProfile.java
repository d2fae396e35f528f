package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Profile;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.Width;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The estimates of a query's result, as the profile of a scan that reads that result from a cache. */
public record ResultProfile(Estimator estimator, Step plan) implements Profile {

    @Override
    public SourceProfile of(Scan scan) {
        Map<Slot, Expression> columns = Plans.pair(scan.output(), Expressions.refs(plan.output()));
        return new SourceProfile() {
            @Override
            public Traits traits() {
                return Traits.UNKNOWN;
            }

            @Override
            public Optional<Count> rows(List<Expression> filters) {
                synchronized (estimator) {
                    return estimator.rows(plan);
                }
            }

            @Override
            public Optional<Width> width(Slot column, List<Expression> filters) {
                synchronized (estimator) {
                    return Optional.of(estimator.width(
                            plan, plan.output().get(scan.output().indexOf(column))));
                }
            }

            @Override
            public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
                synchronized (estimator) {
                    return estimator.keys(
                            plan,
                            key.stream().map(part -> part.substitute(columns)).toList());
                }
            }
        };
    }
}
