/** The default sample: skewed events, joined to two dimensions. */
@NullMarked
package dev.stepwise.samples.events;

import org.jspecify.annotations.NullMarked;
