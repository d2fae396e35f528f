package dev.stepwise.samples.jobs;

import static dev.stepwise.dsl.Dsl.asRecord;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.samples.jobs.BasketLineTable.BASKET_LINE;
import static dev.stepwise.samples.jobs.BasketTable.BASKET;
import static dev.stepwise.samples.jobs.MessageTable.MESSAGE;
import static java.time.ZoneOffset.UTC;

import dev.stepwise.annotations.Columns;
import dev.stepwise.dsl.table.Source;

/** Loads nested JSON into one row for each line of a basket. A basket without lines keeps a row. */
final class BasketLines {
    private BasketLines() {}

    @Columns
    enum BasketLine {
        basket,
        day,
        country,
        channel,
        position,
        sku,
        amount,
        hasBulk
    }

    static Source<?> query() {
        return from(MESSAGE)
                .select(m -> m.payload.parseJson(asRecord(BASKET)))
                .explodeNumberedOuter(b -> b.lines)
                .select((b, position, line) -> BASKET_LINE.row(
                        b.id,
                        b.placed.atZone(UTC).toDay(),
                        b.buyer.country,
                        b.tags.get("channel"),
                        position,
                        line.sku,
                        line.price.times(line.quantity),
                        b.lines.anyMatch(l -> l.quantity.ge(4))));
    }
}
