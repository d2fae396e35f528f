/** Random queries, each of which must give the same rows tuned as untuned. */
@NullMarked
package dev.stepwise.samples.soak;

import org.jspecify.annotations.NullMarked;
