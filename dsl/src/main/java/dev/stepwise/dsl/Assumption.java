package dev.stepwise.dsl;

import dev.stepwise.core.Internal;
import dev.stepwise.core.stats.Profile;
import java.util.function.UnaryOperator;

/** Something that the planner is to believe about the data, for {@link Stepwise#assuming}. The test kit's {@code Pretend} makes one. */
public class Assumption {
    private final UnaryOperator<Profile> change;

    /** @hidden */
    @Internal
    public Assumption(UnaryOperator<Profile> change) {
        this.change = change;
    }

    final Profile applyTo(Profile real) {
        return change.apply(real);
    }
}
