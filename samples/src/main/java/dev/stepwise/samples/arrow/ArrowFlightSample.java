package dev.stepwise.samples.arrow;

import static dev.stepwise.dsl.Dsl.count;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.samples.arrow.ClickTable.CLICK;
import static dev.stepwise.samples.arrow.CustomerTable.CUSTOMER;

import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.samples.support.Workspace;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import picocli.CommandLine.Command;

/** Nothing tells the size of a stream, and a sample would take its rows. So its join waits for the size that the run measures. */
@Command(
        name = "arrow-flight",
        description =
                "Joins the streams of an Arrow Flight server on this machine to a table, and fails if one is read twice.")
public final class ArrowFlightSample implements Callable<Integer> {
    @Table
    record Click(long customerId) {}

    @Table
    record Customer(long id, String tier) {}

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Workspace workspace = Workspace.open();
                BufferAllocator memory = new RootAllocator()) {
            ClickServer clicks = new ClickServer(memory);
            FlightServer server = clicks.start();
            try {
                run(workspace, server.getPort());
            } finally {
                server.close();
            }
            System.out.printf("%d streams were asked for %d times.%n", ClickServer.STREAMS, clicks.requests());
            return clicks.requests() == ClickServer.STREAMS ? 0 : 1;
        }
    }

    private static void run(Workspace workspace, int port) {
        var clicks = CLICK.format(ClickSource.class.getName(), Map.of("port", String.valueOf(port)));
        var customers = CUSTOMER.parquet(
                workspace.generate("customers", "SELECT id, concat('tier ', id % 4) AS tier FROM range(5000000)"));
        var prepared = Stepwise.on(workspace.spark())
                .prepare(from(clicks)
                        .join(customers)
                        .on((k, c) -> k.customerId.eq(c.id))
                        .aggregate((k, c) -> row(key(c.tier), count())));

        System.out.println(prepared.explain());
        prepared.list().stream().map(Object::toString).sorted().forEach(System.out::println);
        System.out.println(prepared.report());
    }
}
