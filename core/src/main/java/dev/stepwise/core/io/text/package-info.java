/** CSV and JSON Lines. Spark splits the files into rows, and these classes give each value its declared type or refuse it. */
@Internal
@NullMarked
package dev.stepwise.core.io.text;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
