package dev.stepwise.samples.jobs;

import static dev.stepwise.dsl.Dsl.count;
import static dev.stepwise.dsl.Dsl.countDistinct;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.lastNotNull;
import static dev.stepwise.dsl.Dsl.max;
import static dev.stepwise.dsl.Dsl.min;
import static dev.stepwise.dsl.Dsl.minBy;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.samples.jobs.ClickTable.CLICK;
import static dev.stepwise.samples.jobs.SessionTable.SESSION;
import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.stepwise.annotations.Columns;
import dev.stepwise.dsl.table.Source;

/** Cuts each visitor's clicks into sessions wherever more than half an hour passes, and sums up each session. */
final class Sessions {
    private Sessions() {}

    @Columns
    enum Session {
        visitor,
        session,
        started,
        seconds,
        clicks,
        pages,
        landing,
        campaign
    }

    static Source<?> query() {
        return from(CLICK)
                .add("time", c -> c.millis.toMoment(MILLISECONDS))
                .add("last", (c, t) -> partitionBy(c.visitor).orderBy(t).lag(t))
                .add(
                        "session",
                        (c, t, last) -> partitionBy(c.visitor)
                                .orderBy(t)
                                .countIf(t.since(last, SECONDS).gt(1800)))
                .aggregate((c, t, last, session) -> SESSION.row(
                        key(c.visitor),
                        key(session),
                        min(t),
                        max(t).since(min(t), SECONDS),
                        count(),
                        countDistinct(c.page),
                        minBy(c.page, t),
                        lastNotNull(c.campaign, t)));
    }
}
