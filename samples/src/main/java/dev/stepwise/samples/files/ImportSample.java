package dev.stepwise.samples.files;

import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.samples.files.OrderTable.ORDER;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.samples.support.Workspace;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Reads orders from CSV or JSON files as people save them. */
@Command(
        name = "import",
        description = "Reads orders from CSV or JSON files, and prints one JSON object for each, ordered by id.")
public final class ImportSample implements Runnable {
    @Table
    record Order(
            long id,
            String customer,
            LocalDate day,
            @Digits(precision = 12, scale = 2) BigDecimal total,
            @Nullable Integer quantity,
            @Nullable String note) {}

    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "With the columns id, customer, day, total, quantity and note")
    private List<String> files = new ArrayList<>();

    @Option(names = "--json", description = "The files are JSON, though the first one's ending does not say so")
    private boolean json;

    @Mixin
    private TextFlags flags = new TextFlags();

    @Option(
            names = "--may-lack",
            paramLabel = "COLUMN",
            description = "quantity or note: null where a file does not have it")
    private List<String> mayLack = new ArrayList<>();

    @Option(
            names = "--rejects",
            paramLabel = "DIR",
            description = "Write bad rows there as JSON Lines, instead of failing")
    private Optional<String> rejects = Optional.empty();

    @Override
    public void run() {
        boolean isJson = json || TextFlags.formatOf(files.get(0)).equals(Optional.of("json"));
        Binding<OrderCols> orders = isJson ? ORDER.json(flags.json(files)) : ORDER.csv(flags.csv(files));
        for (String column : mayLack) {
            orders = orders.mayLack(column);
        }
        try (Workspace workspace = Workspace.open()) {
            Stepwise stepwise = Stepwise.on(workspace.spark());
            if (rejects.isPresent()) {
                System.err.println(stepwise.write(orders.rejected(), Sink.json(rejects.get()))
                                .rows() + " row(s) rejected");
                orders = orders.accepted();
            }
            print(stepwise.list(from(orders).orderBy(o -> o.id)));
        } catch (QueryException e) {
            throw TextFlags.reworded(e);
        }
    }

    private static void print(List<Order> orders) {
        ObjectMapper json = new ObjectMapper();
        PrintWriter out = new PrintWriter(System.out, false, StandardCharsets.UTF_8);
        orders.forEach(order -> out.println(json.createObjectNode()
                .put("id", order.id())
                .put("customer", order.customer())
                .put("day", order.day().toString())
                .put("total", order.total())
                .put("quantity", order.quantity())
                .put("note", order.note())));
        out.flush();
    }
}
