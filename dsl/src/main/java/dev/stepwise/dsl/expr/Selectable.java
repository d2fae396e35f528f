package dev.stepwise.dsl.expr;

/** A value or a whole record in the phase {@code P}. As a column of a later step it has the class {@code R}, or {@code RO} where it may be null, each within {@link Is}. */
public interface Selectable<P, R, RO> {}
