package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Label;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.tuning.ShuffleTuning;
import dev.stepwise.dsl.tuning.Tunings;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The latest step of a query, which can still be named and tuned. */
record Pending(Label label, Function<Label, Relation> build) {

    static Pending of(String kind, Function<Label, Relation> build) {
        return new Pending(Label.of(kind, CallSite.here()), build);
    }

    Relation relation() {
        return build.apply(label);
    }

    Pending named(String name) {
        return new Pending(label.named(name), build);
    }

    <K extends ShuffleTuning<K>> Pending tuned(K family, UnaryOperator<K> tuning) {
        return new Pending(label.tuned(Tunings.changed(label.tuning(), family, tuning)), build);
    }
}
