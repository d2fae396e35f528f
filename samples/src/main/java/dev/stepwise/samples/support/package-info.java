/** What the samples share. */
@NullMarked
package dev.stepwise.samples.support;

import org.jspecify.annotations.NullMarked;
