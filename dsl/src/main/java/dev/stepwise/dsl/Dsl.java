package dev.stepwise.dsl;

import dev.stepwise.dsl.query.Queries;

/**
 * Every static function of the query language, for one import: {@code import static dev.stepwise.dsl.Dsl.*}. It can stand
 * beside {@code org.apache.spark.sql.functions.*}.
 */
public final class Dsl extends Queries {
    private Dsl() {}
}
