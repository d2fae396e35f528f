package dev.stepwise.dsl.internal;

import dev.stepwise.dsl.expr.Kind;

/** How a list's elements appear as columns. */
public record ListElement(Kind kind, boolean required) {}
