/** CSV and JSON Lines. Spark splits the files into rows, and these classes give each value its declared type or refuse it. */
@NullMarked
package dev.stepwise.core.io.text;

import org.jspecify.annotations.NullMarked;
