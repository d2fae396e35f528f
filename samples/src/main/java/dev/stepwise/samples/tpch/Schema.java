package dev.stepwise.samples.tpch;

import dev.stepwise.annotations.Col;
import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import java.math.BigDecimal;
import java.time.LocalDate;

/** The tables of TPC-H, and the results that are too wide for {@code row(...)}. */
final class Schema {
    private Schema() {}

    @Table
    record Customer(
            @Col("c_custkey") long key,
            @Col("c_name") String name,
            @Col("c_address") String address,
            @Col("c_nationkey") long nationKey,
            @Col("c_phone") String phone,

            @Col("c_acctbal") @Digits(precision = 12, scale = 2)
            BigDecimal balance,

            @Col("c_mktsegment") String segment,
            @Col("c_comment") String comment) {}

    @Table
    record Orders(
            @Col("o_orderkey") long key,
            @Col("o_custkey") long customerKey,
            @Col("o_orderstatus") String status,

            @Col("o_totalprice") @Digits(precision = 12, scale = 2)
            BigDecimal total,

            @Col("o_orderdate") LocalDate day,
            @Col("o_orderpriority") String priority,
            @Col("o_shippriority") int shipPriority,
            @Col("o_comment") String comment) {}

    @Table
    record Lineitem(
            @Col("l_orderkey") long orderKey,
            @Col("l_partkey") long partKey,
            @Col("l_suppkey") long supplierKey,

            @Col("l_quantity") @Digits(precision = 12, scale = 2)
            BigDecimal quantity,

            @Col("l_extendedprice") @Digits(precision = 12, scale = 2)
            BigDecimal price,

            @Col("l_discount") @Digits(precision = 12, scale = 2)
            BigDecimal discount,

            @Col("l_tax") @Digits(precision = 12, scale = 2) BigDecimal tax,
            @Col("l_returnflag") String returnFlag,
            @Col("l_linestatus") String status,
            @Col("l_shipdate") LocalDate shipped,
            @Col("l_commitdate") LocalDate committed,
            @Col("l_receiptdate") LocalDate received,
            @Col("l_shipinstruct") String instruction,
            @Col("l_shipmode") String mode) {}

    @Table
    record Part(
            @Col("p_partkey") long key,
            @Col("p_name") String name,
            @Col("p_mfgr") String maker,
            @Col("p_brand") String brand,
            @Col("p_type") String type,
            @Col("p_size") int size,
            @Col("p_container") String container) {}

    @Table
    record Partsupp(
            @Col("ps_partkey") long partKey,
            @Col("ps_suppkey") long supplierKey,
            @Col("ps_availqty") int available,

            @Col("ps_supplycost") @Digits(precision = 12, scale = 2)
            BigDecimal cost) {}

    @Table
    record Supplier(
            @Col("s_suppkey") long key,
            @Col("s_name") String name,
            @Col("s_address") String address,
            @Col("s_nationkey") long nationKey,
            @Col("s_phone") String phone,

            @Col("s_acctbal") @Digits(precision = 12, scale = 2)
            BigDecimal balance,

            @Col("s_comment") String comment) {}

    @Table
    record Nation(
            @Col("n_nationkey") long key,
            @Col("n_name") String name,
            @Col("n_regionkey") long regionKey) {}

    @Table
    record Region(
            @Col("r_regionkey") long key, @Col("r_name") String name) {}

    @Result
    record Pricing(
            String returnFlag,
            String status,
            BigDecimal quantity,
            BigDecimal price,
            BigDecimal discounted,
            BigDecimal charged,
            BigDecimal averageQuantity,
            BigDecimal averagePrice,
            BigDecimal averageDiscount,
            long lines) {}

    @Result
    record Offer(
            BigDecimal balance,
            String name,
            String nation,
            long partKey,
            String maker,
            String address,
            String phone,
            String comment) {}

    @Result
    record Returner(
            long key,
            String name,
            BigDecimal revenue,
            BigDecimal balance,
            String nation,
            String address,
            String phone,
            String comment) {}
}
