package dev.stepwise.dsl.expr;

/** Names a kind's classes in the other phases: of a group, of a total, of a window, and of a window frame. */
public interface Twins<P, G, T, W, F> extends Typed {}
