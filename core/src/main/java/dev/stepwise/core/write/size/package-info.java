/** Divides rows into files of a given size on disk. */
@Internal
@NullMarked
package dev.stepwise.core.write.size;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
