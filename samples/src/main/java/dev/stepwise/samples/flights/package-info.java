/** A sample on real data: US flights and airports. */
@NullMarked
package dev.stepwise.samples.flights;

import org.jspecify.annotations.NullMarked;
