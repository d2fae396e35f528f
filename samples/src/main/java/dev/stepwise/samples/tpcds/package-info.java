/** The 22 queries of TPC-DS: its tables and its queries. */
@NullMarked
package dev.stepwise.samples.tpcds;

import org.jspecify.annotations.NullMarked;
