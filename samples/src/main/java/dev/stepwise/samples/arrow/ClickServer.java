package dev.stepwise.samples.arrow;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A Flight server on the loopback address. Like a queue, it gives the clicks of each of its streams to the first who asks. */
final class ClickServer extends NoOpFlightProducer {
    static final int STREAMS = 2;
    static final int ROWS_OF_A_STREAM = 100_000;
    private static final int BATCH_ROWS = 10_000;

    private final BufferAllocator memory;
    private final Set<Integer> served = ConcurrentHashMap.newKeySet();
    private final AtomicInteger requests = new AtomicInteger();

    ClickServer(BufferAllocator memory) {
        this.memory = memory;
    }

    FlightServer start() throws IOException {
        return FlightServer.builder(memory, Location.forGrpcInsecure("127.0.0.1", 0), this)
                .build()
                .start();
    }

    int requests() {
        return requests.get();
    }

    @Override
    public void getStream(CallContext context, Ticket ticket, ServerStreamListener client) {
        int stream = Ints.fromByteArray(ticket.getBytes());
        requests.incrementAndGet();
        if (!served.add(stream)) {
            client.error(CallStatus.NOT_FOUND
                    .withDescription("stream " + stream + " has been read already")
                    .toRuntimeException());
            return;
        }
        BigIntVector customers = new BigIntVector("customer_id", memory);
        try (VectorSchemaRoot batch = VectorSchemaRoot.of(customers)) {
            client.start(batch);
            for (int first = 0; first < ROWS_OF_A_STREAM; first += BATCH_ROWS) {
                for (int i = 0; i < BATCH_ROWS; i++) {
                    customers.setSafe(i, 7L * (stream * ROWS_OF_A_STREAM + first + i));
                }
                batch.setRowCount(BATCH_ROWS);
                client.putNext();
            }
            client.completed();
        }
    }
}
