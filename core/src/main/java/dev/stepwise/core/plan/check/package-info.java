/** What is verified before a query runs, and the checks that are added to run with it. */
@Internal
@NullMarked
package dev.stepwise.core.plan.check;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
