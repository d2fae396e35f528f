/** Opens the places that tables are bound to. */
@NullMarked
package dev.stepwise.core.io;

import org.jspecify.annotations.NullMarked;
