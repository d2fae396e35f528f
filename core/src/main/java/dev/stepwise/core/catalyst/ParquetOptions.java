package dev.stepwise.core.catalyst;

import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.SessionState;
import dev.stepwise.core.version.CaseClasses;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import scala.jdk.javaapi.CollectionConverters;

/** The options of Spark's Parquet writer that the planner chooses. */
final class ParquetOptions {
    private ParquetOptions() {}

    /** Not if the job has said anything of dictionaries. */
    static boolean areOpen(InsertIntoHadoopFsRelationCommand write) {
        return write.fileFormat().getClass() == ParquetFileFormat.class
                && SessionState.hadoopConfiguration(SparkSession.active(), CollectionConverters.asJava(write.options()))
                        .getValByRegex("^parquet[.].*dictionary")
                        .isEmpty();
    }

    /** The statement, with the options of its writer that the settings ask for. */
    static LogicalPlan applied(LogicalPlan statement, Settings write) {
        if (!(statement instanceof InsertIntoHadoopFsRelationCommand files)
                || !(write.has(Setting.NO_DICTIONARY) || write.has(Setting.DICTIONARY_SIZE))) {
            return statement;
        }
        Map<String, String> options = new HashMap<>(CollectionConverters.asJava(files.options()));
        write.get(Setting.NO_DICTIONARY).stream()
                .flatMap(names -> Stream.of(names.split(",")))
                .forEach(column -> options.put(ParquetOutputFormat.ENABLE_DICTIONARY + "#" + column, "false"));
        write.get(Setting.DICTIONARY_SIZE)
                .ifPresent(bytes -> options.put(ParquetOutputFormat.DICTIONARY_PAGE_SIZE, bytes.toString()));
        return CaseClasses.with(statement, "options", Scala.map(options));
    }
}
