package dev.stepwise.samples.jobs;

import static dev.stepwise.dsl.Dsl.ALL;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.samples.jobs.FeaturesTable.FEATURES;
import static dev.stepwise.samples.jobs.PaymentTable.PAYMENT;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.temporal.ChronoUnit.SECONDS;

import dev.stepwise.annotations.Columns;
import dev.stepwise.dsl.table.Source;

/** Adds to each payment the features that a model of fraud would learn from. */
final class PaymentFeatures {
    private PaymentFeatures() {}

    @Columns
    enum Features {
        slot,
        lastHour,
        weekMean,
        weekDeviation,
        weekOnline,
        merchants,
        idleSeconds,
        toMean
    }

    static Source<?> query() {
        var mean = from(PAYMENT).scalar(p -> ALL.avg(p.amount));
        return from(PAYMENT).add(p -> {
            var w = partitionBy(p.card).orderBy(p.paid);
            var week = w.range(ofDays(-7), ZERO);
            return FEATURES.row(
                    p.paid.bucket(ofHours(6)),
                    w.range(ofHours(-1), ZERO).count(),
                    week.avg(p.amount),
                    week.stddev(p.amount),
                    week.filter(p.online).sum(p.amount),
                    w.countDistinct(p.merchant),
                    w.current(p.paid).since(w.lag(p.paid), SECONDS),
                    p.amount.div(mean));
        });
    }
}
