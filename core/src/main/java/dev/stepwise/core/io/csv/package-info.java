/** Reads CSV files as people save them, or says why not. */
@NullMarked
package dev.stepwise.core.io.csv;

import org.jspecify.annotations.NullMarked;
