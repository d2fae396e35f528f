/** Everything that touches Spark's internals. The same class files must link against every supported version. */
@Internal
@NullMarked
package dev.stepwise.core.catalyst;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
