package dev.stepwise.samples.jobs;

import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.samples.jobs.ChangeTable.CHANGE;
import static dev.stepwise.samples.jobs.FilledTable.FILLED;
import static dev.stepwise.samples.jobs.ValidityTable.VALIDITY;

import dev.stepwise.annotations.Columns;
import dev.stepwise.dsl.table.Source;

/** A slowly changing dimension of type 2: from a feed of partial changes, one row for each period in which a customer stayed the same. */
final class CustomerHistory {
    private CustomerHistory() {}

    @Columns
    enum Filled {
        customer,
        city,
        tier,
        validFrom
    }

    @Columns
    enum Validity {
        version,
        validTo,
        isCurrent
    }

    static Source<?> query() {
        return from(CHANGE)
                .select(c -> {
                    var time = c.changed.toDateTime("dd/MM/yyyy HH:mm");
                    var w = partitionBy(c.customer).orderBy(time);
                    return FILLED.row(c.customer, w.lastNotNull(c.city), w.lastNotNull(c.tier), time);
                })
                .qualify(f -> partitionBy(f.customer).orderBy(f.validFrom).changed(f.city, f.tier))
                .add(f -> {
                    var w = partitionBy(f.customer).orderBy(f.validFrom);
                    return VALIDITY.row(
                            w.rowNumber(),
                            w.lead(f.validFrom),
                            w.lead(f.validFrom).isNull());
                });
    }
}
