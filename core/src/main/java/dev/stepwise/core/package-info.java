/** The exception that a query throws, and the mark on what is not for users. */
@NullMarked
package dev.stepwise.core;

import org.jspecify.annotations.NullMarked;
