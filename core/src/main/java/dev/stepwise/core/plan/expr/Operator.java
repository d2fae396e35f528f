package dev.stepwise.core.plan.expr;

import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an {@link Expression.Apply} does with its arguments. */
public sealed interface Operator {

    /** Whether some values of the arguments make it throw. An operator can, unless it says otherwise. */
    default boolean canFail(List<Expression> arguments, Type result) {
        return true;
    }

    /** Whether one call may take long or fill the heap. Meaningful only for a deterministic operator; the others answer false. */
    default boolean canExplode(List<Expression> arguments, Type result) {
        return false;
    }

    default Determinism determinism() {
        return Determinism.NONE;
    }

    default Expression of(Type type, Expression... arguments) {
        return of(type, List.of(arguments));
    }

    default Expression of(Type type, List<Expression> arguments) {
        return new Expression.Apply(this, arguments, type);
    }

    /** One whose value follows from its arguments alone. */
    sealed interface BuiltIn extends Operator
            permits Scalar,
                    Aggregation,
                    Ranking,
                    Checked,
                    Fit,
                    FieldOf,
                    AmongKeys,
                    InIntegers,
                    Position,
                    Attempt,
                    Bin,
                    Framed,
                    KeyHash,
                    JsonFields {
        @Override
        default Determinism determinism() {
            return Determinism.CERTAIN;
        }
    }

    /** Its first argument, failing with the message where that is null and no further argument is. */
    record Checked(String message) implements BuiltIn {
        /** How the message of a scalar subquery's check of its rows ends. */
        public static final String MANY_ROWS =
                ": the scalar subquery has more than one row; aggregate it with ALL, or use limit(1)";
    }

    /** Its argument as the result type, failing where that would change the value. */
    record Fit(String target) implements BuiltIn {}

    /** One field of a struct. */
    record FieldOf(Field field) implements BuiltIn {
        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return false;
        }
    }

    /** Whether its arguments, a key, have one of these hashes or, if {@code nulls}, hold a null. Never null itself. */
    record AmongKeys(Set<Long> hashes, boolean nulls) implements BuiltIn {
        /** Whether equal values of the type have equal hashes, in a sample and in Spark alike. Strings must be plain. */
        public static boolean canHash(Type type) {
            return type.isInteger()
                    || type == Type.Atom.DATE
                    || type == Type.Atom.INSTANT
                    || type == Type.Atom.STRING
                    || type.isSpelledOut();
        }

        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return false;
        }
    }

    /** A long that is the same for equal keys of types that {@link AmongKeys#canHash} allows. Never null. */
    record KeyHash() implements BuiltIn {
        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return false;
        }
    }

    /** What {@code get_json_object} gives for each of the paths, as a list, by the extension's function. No path may lie within another. */
    record JsonFields(List<String> paths) implements BuiltIn {
        public static final String FUNCTION = "stepwise_json_fields";

        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return false;
        }
    }

    /**
     * A sum or an average of decimals, worked out in machine integers by the extension's function.
     *
     * @param hashed whether Spark's own total would be kept in a hash table, where it can overflow at any row
     */
    record InIntegers(Aggregation total, boolean hashed) implements BuiltIn {
        public static final String FUNCTION = "stepwise_total";

        public static boolean isSum(Expression call) {
            return call instanceof Expression.Apply apply
                    && apply.operator() instanceof InIntegers integers
                    && integers.total() == Aggregation.SUM;
        }
    }

    /** A number, a day or a time as a double, by the extension's function. Of two values, the greater never has the lesser position. */
    record Position() implements BuiltIn {
        public static final String FUNCTION = "stepwise_position";

        public static boolean exists(Type type) {
            return type.isInteger()
                    || type.isFloating()
                    || type instanceof Type.Decimal
                    || type == Type.Atom.DATE
                    || type == Type.Atom.DATE_TIME
                    || type == Type.Atom.INSTANT;
        }

        public static Expression of(Expression value) {
            return value.type() == Type.Atom.DOUBLE ? value : new Position().of(Type.Atom.DOUBLE, value);
        }

        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return false;
        }
    }

    /** Its first argument or, where computing that fails, its second, by the extension's function. */
    record Attempt() implements BuiltIn {
        public static final String FUNCTION = "stepwise_attempt";
    }

    /** Which of so many equal parts of the axis a position is in, from 0. The axis's very end is a further one. */
    record Bin(Axis axis, int bins) implements BuiltIn {
        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return false;
        }
    }

    /** A window's call over this frame instead of its step's. */
    record Framed(Frame frame) implements BuiltIn {
        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return frame.addsToOrder();
        }
    }

    /** A Java function of values. It is not called with nulls: a null argument gives null. */
    record Lambda(Body body, String site) implements Operator {
        @Override
        public Determinism determinism() {
            return Determinism.CLAIMED;
        }

        /** The function, over its arguments in order. */
        public interface Body extends Serializable {
            @Nullable
            Object apply(List<Object> arguments);
        }
    }

    /** A user's function from Spark columns to a Spark column, which only the compiler can open. */
    record SparkColumn(Object function, Reads reads, String site, Determinism determinism) implements Operator {
        /** Which rows it is a function of. */
        public enum Reads {
            ROW,
            GROUP,
            WINDOW
        }
    }

    /**
     * Computes a body for each element of its first argument, a list. The body is a scope apart, which no pass enters.
     *
     * @param parameters what the body reads: the element, and then one for each further argument
     */
    record ForEach(Gives gives, List<Slot> parameters, Expression body) implements Operator {
        /** The bodies' values, the elements for which the body is true, or whether there is such an element. */
        public enum Gives {
            VALUES,
            MATCHES,
            ANY_MATCH
        }

        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return body.canFail();
        }

        @Override
        public boolean canExplode(List<Expression> arguments, Type result) {
            return body.canExplode();
        }

        @Override
        public Determinism determinism() {
            return body.determinism();
        }
    }

    /**
     * An expression of Spark's own, from SQL or a Dataset, whose arguments are the columns and subqueries that it reads.
     *
     * @param template the expression with a hole for each argument, which only the compilers can open
     * @param shape the names of its functions, without its literals
     * @param strict whether it is null if any argument is
     */
    record OfSpark(
            Object template, String shape, boolean fails, boolean explodes, boolean strict, Determinism determinism)
            implements Operator {
        @Override
        public boolean canFail(List<Expression> arguments, Type result) {
            return fails;
        }

        @Override
        public boolean canExplode(List<Expression> arguments, Type result) {
            return explodes;
        }
    }

    /** Marks its argument as a group key, until the aggregate step is built. */
    enum Grouping implements Operator {
        KEY,
        ROLLUP,
        CUBE,
        IN_SETS
    }

    /**
     * Marks a call over a window, until the window step is built. The arguments are the call, the partition keys and
     * one sort key for each direction.
     */
    record Over(List<SortKey.Direction> directions, Frame frame) implements Operator {}

    /** A mistake, kept in the tree so that all of a query's mistakes are reported together. */
    record Invalid(String problem, String site) implements Operator {}
}
