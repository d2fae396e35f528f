package dev.stepwise.dsl.expr;

/** Any expression. Only Stepwise implements this and the interfaces that extend it. */
public interface Typed {}
