/** Four typical jobs as typed queries, each beside its SQL. */
@NullMarked
package dev.stepwise.samples.jobs;

import org.jspecify.annotations.NullMarked;
