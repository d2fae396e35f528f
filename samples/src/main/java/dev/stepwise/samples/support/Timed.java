package dev.stepwise.samples.support;

import java.util.function.Supplier;

/** A result, and how long it took. */
public record Timed<T>(T result, double seconds) {

    public static <T> Timed<T> of(Supplier<T> work) {
        long start = System.nanoTime();
        T result = work.get();
        return new Timed<>(result, (double) (System.nanoTime() - start) / 1e9);
    }
}
