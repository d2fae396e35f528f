package dev.stepwise.dsl.function;

/** What {@code row(...)} gives, so that javac's message is short, where it has a plain Java value. Put {@code val(...)} or {@code constant(...)} around that. */
public final class PlainValueNeedsVal {
    PlainValueNeedsVal() {}
}
