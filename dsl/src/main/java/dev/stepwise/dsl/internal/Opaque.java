package dev.stepwise.dsl.internal;

/** The base of the API's objects. It keeps their content where only {@link Internals} reaches it, and so out of an editor's completion. */
public abstract class Opaque {
    final Object content;

    protected Opaque(Object content) {
        this.content = content;
    }
}
