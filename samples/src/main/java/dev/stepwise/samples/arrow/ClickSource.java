package dev.stepwise.samples.arrow;

import com.google.common.primitives.Ints;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.BigIntVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The least that a connector needs to read a {@link ClickServer}'s streams. It reports no size, as most such connectors cannot. */
public final class ClickSource implements TableProvider {
    private static final StructType SCHEMA = StructType.fromDDL("customer_id BIGINT");

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        return SCHEMA;
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
        return new Clicks(Integer.parseInt(options.get("port")));
    }

    private record Clicks(int port) implements SupportsRead, Scan, Batch {
        @Override
        public String name() {
            return "clicks";
        }

        @Override
        @SuppressWarnings("deprecation") // Spark 4.0 still needs it.
        public StructType schema() {
            return SCHEMA;
        }

        @Override
        public Set<TableCapability> capabilities() {
            return Set.of(TableCapability.BATCH_READ);
        }

        @Override
        public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
            return () -> this;
        }

        @Override
        public StructType readSchema() {
            return SCHEMA;
        }

        @Override
        public Batch toBatch() {
            return this;
        }

        @Override
        public InputPartition[] planInputPartitions() {
            return IntStream.range(0, ClickServer.STREAMS)
                    .mapToObj(number -> new Endpoint(port, number))
                    .toArray(InputPartition[]::new);
        }

        @Override
        public PartitionReaderFactory createReaderFactory() {
            return endpoint -> new Reader((Endpoint) endpoint);
        }
    }

    private record Endpoint(int port, int stream) implements InputPartition {}

    private static final class Reader implements PartitionReader<InternalRow> {
        private final BufferAllocator memory = new RootAllocator();
        private final FlightClient client;
        private final FlightStream stream;
        private int row = -1;

        Reader(Endpoint endpoint) {
            client = FlightClient.builder(memory, Location.forGrpcInsecure("127.0.0.1", endpoint.port()))
                    .build();
            stream = client.getStream(new Ticket(Ints.toByteArray(endpoint.stream())));
        }

        @Override
        public boolean next() {
            for (row++; row >= stream.getRoot().getRowCount(); row = 0) {
                if (!stream.next()) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public InternalRow get() {
            return new GenericInternalRow(
                    new Object[] {((BigIntVector) stream.getRoot().getVector(0)).get(row)});
        }

        @Override
        public void close() {
            AutoCloseables.closeNoChecked(AutoCloseables.all(List.of(stream, client, memory)));
        }
    }
}
