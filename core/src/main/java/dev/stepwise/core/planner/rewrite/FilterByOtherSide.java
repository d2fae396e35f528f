package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Kind;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sieve;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.estimate.Needs;
import dev.stepwise.core.planner.rewrite.KeySources.Keys;
import dev.stepwise.core.stats.Count;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Carries a selective filter across a join: before one side is aggregated or shuffled, a semi join or a Bloom filter drops
 * its rows whose key the other side cannot have. The keys come from any part of the other side that holds at least all of
 * them, which is computed again or shared.
 */
final class FilterByOtherSide implements Rule {
    /** Every task gets the filter, which is then 8 MB. */
    private static final double MOST_SIEVED_KEYS = 4e6;

    private static final long LEAST_CAPACITY = 50_000;

    @Override
    public Stream<Step> alternatives(Step step, Site site) {
        if (!(step instanceof Join join) || !Site.isOpen(join) || join.kind() == Kind.FULL) {
            return Stream.empty();
        }
        return Stream.of(Side.values())
                .filter(target -> (target == Side.RIGHT || join.kind() == Kind.INNER)
                        && site.rows(join.input(target.other())) * 2 < site.largestScan(join.input(target)))
                .flatMap(target -> KeySources.supersets(KeySources.of(join, target.other(), site))
                        .filter(source -> !(source.step() instanceof Scan || source.step() instanceof Project)
                                && site.isRepeatable(source.step()))
                        .flatMap(source -> Stream.concat(
                                reduced(join, target, source, site), sharing(join, target, source, site))));
    }

    /** It adds to a plan and takes nothing away, so a wrong estimate costs little. */
    @Override
    public double leastGain() {
        return 0.03;
    }

    private static Stream<Step> sharing(Join join, Side target, Keys source, Site site) {
        Set<Slot> columns = new LinkedHashSet<>(Needs.of(join, site.needed()).from(source.step()));
        columns.addAll(Expressions.slots(source.values()));
        return Sharing.of(source.step(), columns, new Object(), join, site).stream()
                .flatMap(shared -> reduced(
                        (Join) Sharing.replaced(join, List.of(shared)),
                        target,
                        new Keys(shared, source.parts()),
                        site));
    }

    private static Stream<Step> reduced(Join join, Side target, Keys source, Site site) {
        Map<Integer, Expression> own =
                new TreeMap<>(KeySources.of(join, target, site).parts());
        own.keySet().retainAll(source.parts().keySet());
        List<Output> wanted = source.values().stream().map(Output::of).toList();
        Step keys = Branches.detached(new Project(join.label().helper(), source.step(), wanted));
        Count rows = site.estimator().rows(source.step()).orElse(Count.exactly(Count.UNBOUNDED));
        Function<Boolean, Step> filtered =
                sieve -> join.with(target, KeySources.atOrigin(new Keys(join.input(target), own), place -> {
                    Join semi = new Join(
                            Site.noted(
                                    join.label().part("keys of the " + target.other() + " side"),
                                    sieve ? "Bloom filter of the other side" : "filter by the other side",
                                    "only about " + Quantities.count(rows.expected()) + " rows there can match"),
                            Kind.SEMI,
                            place.step(),
                            keys,
                            Expressions.pairwise(Scalar.EQ, place.values(), Expressions.refs(Output.slots(wanted))));
                    return sieve ? new Sieve(semi, Math.max(LEAST_CAPACITY, (long) (rows.expected() * 1.5))) : semi;
                }));
        // What a Bloom filter lets through by mistake, the untuned plan sees as well.
        boolean maySieve = site.costs().environment().extension() && rows.expected() <= MOST_SIEVED_KEYS;
        return (maySieve ? Stream.of(false, true) : Stream.of(false)).map(filtered);
    }
}
