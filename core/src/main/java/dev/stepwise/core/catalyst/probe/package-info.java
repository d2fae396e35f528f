/** Samples a source by a job, where the driver cannot read its files. */
@NullMarked
package dev.stepwise.core.catalyst.probe;

import org.jspecify.annotations.NullMarked;
