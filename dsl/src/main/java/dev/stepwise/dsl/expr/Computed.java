package dev.stepwise.dsl.expr;

import dev.stepwise.dsl.internal.Opaque;
import dev.stepwise.dsl.internal.Term;

/**
 * The bound of a method's result whose class follows from a lambda, as a scalar subquery's does. javac chooses the overload that takes such
 * a result before it looks into the lambda. This class rules out those that take a plain Java value, and {@code B} those for a non-null one.
 *
 * @param <B> the class of a comparison with a literal
 */
public abstract class Computed<B> extends Opaque implements Nullness<B> {
    Computed(Term term) {
        super(term);
    }
}
