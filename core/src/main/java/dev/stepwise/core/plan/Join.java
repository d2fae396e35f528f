package dev.stepwise.core.plan;

import com.google.common.base.Suppliers;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Pairs the rows of two inputs. A cross join is an inner join whose condition is true. */
public final class Join implements Step {
    private record Parts(
            Label label, Kind kind, Step left, Step right, Expression condition, Optional<Spread> spread) {}

    private final Parts parts;

    // Ordering joins asks for these thousands of times, and each walks all that is below.
    private final Supplier<List<Slot>> inputSlots = Suppliers.memoize(Step.super::inputSlots)::get;
    private final Supplier<List<KeyPair>> keyPairs = Suppliers.memoize(this::findKeyPairs)::get;

    public Join(Label label, Kind kind, Step left, Step right, Expression condition, Optional<Spread> spread) {
        this.parts = new Parts(label, kind, left, right, condition, spread);
    }

    public Join(Label label, Kind kind, Step left, Step right, Expression condition) {
        this(label, kind, left, right, condition, Optional.empty());
    }

    @Override
    public Label label() {
        return parts.label();
    }

    public Kind kind() {
        return parts.kind();
    }

    public Step left() {
        return parts.left();
    }

    public Step right() {
        return parts.right();
    }

    public Expression condition() {
        return parts.condition();
    }

    public Optional<Spread> spread() {
        return parts.spread();
    }

    /** Deals one side's rows of some keys, given by hash, out to several tasks, each of which gets the other side's rows. */
    public record Spread(Side dealt, Set<Long> hashes, int ways, List<Slot> dealtBy) {}

    /** Which rows come out. */
    public enum Kind {
        INNER,
        LEFT,
        FULL,
        SEMI,
        ANTI;

        public boolean outputsRight() {
            return this != SEMI && this != ANTI;
        }
    }

    /** One of the two inputs. */
    public enum Side {
        LEFT,
        RIGHT;

        public Side other() {
            return this == LEFT ? RIGHT : LEFT;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A part of the condition that equates something of the left input with something of the right. */
    public record KeyPair(Expression left, Expression right, boolean nullSafe, Expression conjunct) {
        public Expression of(Side side) {
            return side == Side.LEFT ? left : right;
        }
    }

    /** Whether the side's rows come out even when nothing matches them. */
    public boolean keepsUnmatched(Side side) {
        return kind() == Kind.FULL || (side == Side.LEFT && (kind() == Kind.LEFT || kind() == Kind.ANTI));
    }

    public Step input(Side side) {
        return side == Side.LEFT ? left() : right();
    }

    public Join with(Side side, Step input) {
        return side == Side.LEFT
                ? new Join(label(), kind(), input, right(), condition())
                : new Join(label(), kind(), left(), input, condition());
    }

    public List<KeyPair> keyPairs() {
        return keyPairs.get();
    }

    private List<KeyPair> findKeyPairs() {
        Set<Slot> leftSlots = Set.copyOf(left().output());
        Set<Slot> rightSlots = Set.copyOf(right().output());
        List<KeyPair> pairs = new ArrayList<>();
        for (Expression part : Expressions.conjuncts(condition())) {
            if (part.is(Scalar.EQ) || part.is(Scalar.EQ_NULL_SAFE)) {
                for (int i = 0; i < 2; i++) {
                    if (readsOnly(part.argument(i), leftSlots) && readsOnly(part.argument(1 - i), rightSlots)) {
                        pairs.add(new KeyPair(
                                part.argument(i), part.argument(1 - i), part.is(Scalar.EQ_NULL_SAFE), part));
                    }
                }
            }
        }
        return List.copyOf(pairs);
    }

    private static boolean readsOnly(Expression expression, Set<Slot> slots) {
        Set<Slot> read = expression.slots();
        return !read.isEmpty() && slots.containsAll(read);
    }

    public List<Expression> keys(Side side) {
        return keyPairs().stream().map(pair -> pair.of(side)).toList();
    }

    /** The parts of the condition that are not key pairs. */
    public List<Expression> residual() {
        List<Expression> paired = keyPairs().stream().map(KeyPair::conjunct).toList();
        return Expressions.conjuncts(condition()).stream()
                .filter(part -> !paired.contains(part))
                .toList();
    }

    @Override
    public List<Step> inputs() {
        return List.of(left(), right());
    }

    @Override
    public List<Slot> output() {
        return kind().outputsRight() ? inputSlots() : left().output();
    }

    @Override
    public List<Expression> expressions() {
        return List.of(condition());
    }

    @Override
    public Step map(Mapper m) {
        return new Join(
                m.label().apply(label()),
                kind(),
                m.input().apply(left()),
                m.input().apply(right()),
                m.expression().apply(condition()),
                spread().map(s -> new Spread(
                        s.dealt(),
                        s.hashes(),
                        s.ways(),
                        List.copyOf(Expressions.slots(s.dealtBy().stream()
                                .map(slot -> m.expression().apply(slot.ref()))
                                .toList())))));
    }

    @Override
    public List<Slot> inputSlots() {
        return inputSlots.get();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Join join && parts.equals(join.parts);
    }

    @Override
    public int hashCode() {
        return parts.hashCode();
    }

    @Override
    public String toString() {
        return parts.toString();
    }
}
