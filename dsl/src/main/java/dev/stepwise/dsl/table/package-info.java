/** What generated descriptors are made of, and how a table is bound to data. */
@NullMarked
package dev.stepwise.dsl.table;

import org.jspecify.annotations.NullMarked;
