/** The annotations that declare a table. They are needed only to compile. */
@NullMarked
package dev.stepwise.annotations;

import org.jspecify.annotations.NullMarked;
