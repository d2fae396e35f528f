package dev.stepwise.tests.cliffs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One query for each part of these rewrites that leans on Spark's internals. */
@Tag("every-spark")
class InternalsTest extends OnCliffs {
    @Test
    void aBandOfTimesWhoseEndCanFail() {
        sameRows(
                "SELECT id, rid FROM points JOIN ranges ON local >= local_opened AND local < local_opened + INTERVAL 30 MINUTES",
                "ranges in bins");
    }

    @Test
    void windowCallsAndFrames() {
        sameRows(
                "SELECT id, ntile(7) OVER w, percent_rank() OVER w, lead(n) OVER w, sum(n) OVER w FROM points WINDOW w AS (ORDER BY x, id)",
                "window in ranges");
    }

    @Test
    void theKeysOfABroadcast() {
        assertThat(sameRows("SELECT sum(n) FROM points JOIN ranges ON id = rid AND rid < 40 AND rk = 1")
                        .scannedRows())
                .isLessThanOrEqualTo(1500 + 1200);
    }
}
