/** The 22 queries of TPC-H, in the DSL and without tuning. */
@NullMarked
package dev.stepwise.samples.tpch;

import org.jspecify.annotations.NullMarked;
