package dev.stepwise.dsl.expr;

/**
 * Names the classes that an aggregate of a value in the phase {@code P} has, each within {@link Is}.
 *
 * @param <G> of a group, and {@code GO} of a part of a group, which may be empty
 * @param <T> of all rows
 * @param <W> of a window, and {@code F} of a frame, which may be empty
 */
public interface Twins<P, G, GO, T, W, F> extends Typed {}
