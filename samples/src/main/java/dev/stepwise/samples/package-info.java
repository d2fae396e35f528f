/** Runnable pipelines and benchmarks, behind {@code samples/run}. */
@NullMarked
package dev.stepwise.samples;

import org.jspecify.annotations.NullMarked;
