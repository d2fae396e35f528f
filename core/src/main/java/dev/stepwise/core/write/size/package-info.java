/** Divides rows into files of a given size on disk. */
@NullMarked
package dev.stepwise.core.write.size;

import org.jspecify.annotations.NullMarked;
