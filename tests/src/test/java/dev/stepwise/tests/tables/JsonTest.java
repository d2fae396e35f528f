package dev.stepwise.tests.tables;

import static dev.stepwise.tests.tables.CallTable.CALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Json;
import dev.stepwise.dsl.table.Reject;
import dev.stepwise.testkit.LocalSpark;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LocalSpark.class)
class JsonTest {
    @Table
    record Caller(@Nullable String firstName) {}

    @Table
    record Call(
            @Nullable Long id,
            @Nullable Long customerId,
            @Nullable Instant at,
            @Nullable Caller caller) {}

    private static final List<Call> CALLS =
            List.of(new Call(1L, 5L, null, new Caller("Åse")), new Call(2L, null, null, null));

    @TempDir
    Path folder;

    private Json json(String text) throws IOException {
        return Json.files(Files.writeString(folder.resolve("calls.json"), text).toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id':1,'Customer ID':5,'caller':{'First-Name':'Åse'}}\n{'ID':'x','id':2,'x':1,'x':[{}]}",
                "[{'id':1,'customerId':5,'caller':{'firstName':'Åse'}},{'id':2,'customer_id':'NA'}]",
                "[\n {\n  'id': 1, 'customer_id': 5,\n  'caller': {'first_name': 'Åse'}\n },\n {'id': 2}\n]\n",
                "{\n 'id': 1, 'customer_id': 5, 'caller': {'first_name': 'Åse'}\n}\n{\n 'id': 2\n}\n",
                "{'id':1,'customer_id':5,'customer':'a','caller':{'first_name':'Åse'}}\n{'id':2,'customer':'b'}"
            })
    void aFileAsProgramsWriteItReadsLikeACleanOneEvenIfItIsSplit(String text, SparkSession spark, Stepwise stepwise)
            throws IOException {
        spark.conf().set("spark.sql.files.maxPartitionBytes", 50);

        assertThat(stepwise.list(CALL.json(json(text.replace('\'', '"'))))).containsExactlyInAnyOrderElementsOf(CALLS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"data": [{"id": 1}]}                 | the first is 'data'       | id
            {"id": 1, "custmer_id": 5}            | the key 'custmer_id'      | customer_id
            {"id": 1, "customer": 5}              | the key 'customer'        | customer_id
            {"id": 1, "caller": {"fristName": 5}} | the key 'fristName'       | caller.first_name
            """)
    void aNearMissIsNoSilentNull(String text, String cause, String column, Stepwise stepwise) throws IOException {
        Binding<CallCols> calls = CALL.json(json(text));

        assertThatThrownBy(() -> stepwise.list(calls))
                .hasMessageContainingAll("calls.json", cause, "mayLack(\"" + column + "\")");
        assertThat(stepwise.list(calls.mayLack(column))).singleElement().returns(null, Call::customerId);
    }

    @Test
    void anObjectWithOnlyOtherKeysIsARowOfNulls(Stepwise stepwise) throws IOException {
        assertThat(stepwise.list(CALL.json(json("{\"other\": 1}\n{\"id\": 2}"))))
                .map(Call::id)
                .containsExactly(null, 2L);
    }

    @Test
    void anArrayKeepsItsGoodObjectsUnlessItsSyntaxIsBroken(Stepwise stepwise) throws IOException {
        Binding<CallCols> calls = CALL.json(json("[\n{\"id\": 1},\n{\"id\": 1.50},\n{\"id\": 3}\n]"));
        assertThat(stepwise.list(calls.accepted())).map(Call::id).containsExactly(1L, 3L);
        assertThat(stepwise.list(calls.rejected())).map(Reject::text).containsExactly("{\"id\":1.50}");

        Binding<CallCols> cut = CALL.json(json("[\n{\"id\": 1},\n{\"id\": 2"));
        assertThatThrownBy(() -> stepwise.list(cut.accepted())).hasMessageContainingAll("calls.json", "line 3");
    }

    @Test
    void optionsSettleTheEncodingAndTheUnitOfTime(Stepwise stepwise) throws IOException {
        Path file =
                Files.writeString(folder.resolve("calls.json"), "{\"at\": 1774357500123}\n", StandardCharsets.UTF_16);
        Json files = Json.files(file.toString());
        Json decoded = files.encoding(StandardCharsets.UTF_16);

        assertThatThrownBy(() -> stepwise.list(CALL.json(files)))
                .hasMessageContainingAll("calls.json", "Json.encoding");
        assertThatThrownBy(() -> stepwise.list(CALL.json(decoded)))
                .hasMessageContainingAll("calls.json", "column 'at'", "Json.epochUnit");
        assertThat(stepwise.list(CALL.json(decoded.epochUnit(TimeUnit.MILLISECONDS))))
                .map(Call::at)
                .containsExactly(Instant.parse("2026-03-24T13:05:00.123Z"));
    }
}
