package dev.stepwise.samples.flights;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.samples.flights.AirportTable.AIRPORT;
import static dev.stepwise.samples.flights.FlightTable.FLIGHT;
import static dev.stepwise.samples.flights.RouteTable.ROUTE;

import com.univocity.parsers.csv.CsvWriter;
import com.univocity.parsers.csv.CsvWriterSettings;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.samples.support.Workspace;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The busiest pairs of states. */
@Command(
        name = "flights",
        description = "Prints the ten busiest pairs of states as CSV, and the plan to standard error.")
public final class FlightsSample implements Runnable {
    @Table
    record Flight(
            String origin, String destination, @Nullable Long delay) {}

    @Table
    record Airport(String iata, @Nullable String state) {}

    @Result
    record Route(
            @Nullable String originState,
            @Nullable String destinationState,
            long flights,
            @Nullable Long totalDelay) {}

    @Option(
            names = "--flights",
            required = true,
            paramLabel = "FILE",
            description = "Parquet, with origin, destination and delay")
    private String flights = "";

    @Option(names = "--airports", required = true, paramLabel = "FILE", description = "CSV, with iata and state")
    private String airports = "";

    static Query<RouteCols> busiestRoutes() {
        return from(FLIGHT)
                .join(AIRPORT)
                .on((f, from) -> f.origin.eq(from.iata))
                .named("origin")
                .join(AIRPORT)
                .on((f, from, to) -> f.destination.eq(to.iata))
                .named("destination")
                .aggregate((f, from, to) -> ROUTE.originState(key(from.state))
                        .destinationState(key(to.state))
                        .flights(count())
                        .totalDelay(sum(f.delay)))
                .orderBy(r -> r.flights.desc().then(r.originState).then(r.destinationState))
                .limit(10);
    }

    @Override
    public void run() {
        try (Workspace workspace = Workspace.open()) {
            Prepared<Route> routes = Stepwise.on(workspace.spark())
                    .with(FLIGHT.parquet(flights), AIRPORT.csv(airports))
                    .prepare(busiestRoutes());
            List<Route> rows = routes.list();
            System.err.println(routes.explain());
            CsvWriter csv = new CsvWriter(System.out, StandardCharsets.UTF_8, new CsvWriterSettings());
            csv.writeHeaders(ROUTE.schema().fieldNames());
            rows.forEach(route -> csv.writeRow(
                    Stream.of(route.originState(), route.destinationState(), route.flights(), route.totalDelay())
                            .map(FlightsSample::inert)
                            .toArray()));
            csv.flush();
        }
    }

    /** A spreadsheet would run text that starts like a formula. */
    private static @Nullable Object inert(@Nullable Object cell) {
        return cell instanceof String text && text.matches("(?s)[-=+@\t\r].*") ? "'" + text : cell;
    }
}
