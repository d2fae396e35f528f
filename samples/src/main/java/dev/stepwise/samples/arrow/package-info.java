/** A query over a stream from an Arrow Flight server, which can be read only once. */
@NullMarked
package dev.stepwise.samples.arrow;

import org.jspecify.annotations.NullMarked;
