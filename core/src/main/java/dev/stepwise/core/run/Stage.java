package dev.stepwise.core.run;

import dev.stepwise.core.Internal;
import java.time.Duration;
import java.util.List;

/**
 * One of Spark's stages.
 *
 * @param taskTime of all its tasks together
 * @param largest the most time and, apart from that, the most rows of any task
 * @param rowsByTask in falling order; for a large stage, 200 evenly spaced ranks
 */
public record Stage(
        int id,
        Duration time,
        Duration taskTime,
        int tasks,
        long shuffleReadBytes,
        long shuffleWrittenBytes,
        long spillBytes,
        Task largest,
        Task median,
        List<Long> rowsByTask) {
    /**
     * Only Stepwise makes these.
     *
     * @hidden
     */
    @Internal
    public Stage {}

    /** A task's time, and the rows that it read from a source or a shuffle. */
    public record Task(Duration time, long rows) {
        /**
         * Only Stepwise makes these.
         *
         * @hidden
         */
        @Internal
        public Task {}
    }
}
