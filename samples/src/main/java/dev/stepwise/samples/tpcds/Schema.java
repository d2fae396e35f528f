package dev.stepwise.samples.tpcds;

import dev.stepwise.annotations.Col;
import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.SharedColumns;
import dev.stepwise.annotations.Table;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The columns of TPC-DS that the typed queries read. */
final class Schema {
    private Schema() {}

    @SharedColumns
    interface Sale {
        @Nullable
        Long soldDate();

        long item();

        @Nullable
        Long customer();

        long order();

        @Nullable
        Long quantity();

        @Nullable
        BigDecimal cost();

        @Nullable
        BigDecimal price();
    }

    @SharedColumns
    interface Refund {
        long item();

        long order();
    }

    @Table(name = "store_sales")
    record StoreSale(
            @Col("ss_sold_date_sk") @Nullable Long soldDate,
            @Col("ss_item_sk") long item,
            @Col("ss_customer_sk") @Nullable Long customer,
            @Col("ss_ticket_number") long order,
            @Col("ss_quantity") @Nullable Long quantity,

            @Col("ss_wholesale_cost") @Digits(precision = 7, scale = 2) @Nullable
            BigDecimal cost,

            @Col("ss_sales_price") @Digits(precision = 7, scale = 2) @Nullable
            BigDecimal price,

            @Col("ss_store_sk") @Nullable Long store)
            implements Sale {}

    @Table(name = "web_sales")
    record WebSale(
            @Col("ws_sold_date_sk") @Nullable Long soldDate,
            @Col("ws_item_sk") long item,
            @Col("ws_bill_customer_sk") @Nullable Long customer,
            @Col("ws_order_number") long order,
            @Col("ws_quantity") @Nullable Long quantity,

            @Col("ws_wholesale_cost") @Digits(precision = 7, scale = 2) @Nullable
            BigDecimal cost,

            @Col("ws_sales_price") @Digits(precision = 7, scale = 2) @Nullable
            BigDecimal price)
            implements Sale {}

    @Table(name = "catalog_sales")
    record CatalogSale(
            @Col("cs_sold_date_sk") @Nullable Long soldDate,
            @Col("cs_item_sk") long item,
            @Col("cs_bill_customer_sk") @Nullable Long customer,
            @Col("cs_order_number") long order,
            @Col("cs_quantity") @Nullable Long quantity,

            @Col("cs_wholesale_cost") @Digits(precision = 7, scale = 2) @Nullable
            BigDecimal cost,

            @Col("cs_sales_price") @Digits(precision = 7, scale = 2) @Nullable
            BigDecimal price,

            @Col("cs_ship_date_sk") @Nullable Long shipDate,
            @Col("cs_bill_cdemo_sk") @Nullable Long person,
            @Col("cs_bill_hdemo_sk") @Nullable Long household,
            @Col("cs_promo_sk") @Nullable Long promotion)
            implements Sale {}

    @Table(name = "store_returns")
    record StoreRefund(
            @Col("sr_item_sk") long item,
            @Col("sr_ticket_number") long order) implements Refund {}

    @Table(name = "web_returns")
    record WebRefund(
            @Col("wr_item_sk") long item,
            @Col("wr_order_number") long order) implements Refund {}

    @Table(name = "catalog_returns")
    record CatalogRefund(
            @Col("cr_item_sk") long item,
            @Col("cr_order_number") long order) implements Refund {}

    @Table(name = "item")
    record Item(
            @Col("i_item_sk") long id,
            @Col("i_category") @Nullable String category,
            @Col("i_class") @Nullable String kind,
            @Col("i_brand") @Nullable String brand,
            @Col("i_product_name") @Nullable String product,
            @Col("i_item_desc") @Nullable String description) {}

    @Table(name = "date_dim")
    record DateDim(
            @Col("d_date_sk") long id,
            @Col("d_date") @Nullable LocalDate day,
            @Col("d_year") @Nullable Long year,
            @Col("d_qoy") @Nullable Long quarter,
            @Col("d_moy") @Nullable Long month,
            @Col("d_month_seq") @Nullable Long monthSeq,
            @Col("d_week_seq") @Nullable Long week) {}

    @Table(name = "store")
    record Store(
            @Col("s_store_sk") long id,
            @Col("s_store_id") @Nullable String code,
            @Col("s_store_name") @Nullable String name,
            @Col("s_company_name") @Nullable String company) {}

    @Table(name = "inventory")
    record Inventory(
            @Col("inv_date_sk") long date,
            @Col("inv_item_sk") long item,
            @Col("inv_warehouse_sk") long warehouse,
            @Col("inv_quantity_on_hand") @Nullable Long onHand) {}

    @Table(name = "warehouse")
    record Warehouse(
            @Col("w_warehouse_sk") long id,
            @Col("w_warehouse_name") @Nullable String name) {}

    @Table(name = "customer_demographics")
    record Person(
            @Col("cd_demo_sk") long id,
            @Col("cd_marital_status") @Nullable String maritalStatus) {}

    @Table(name = "household_demographics")
    record Household(
            @Col("hd_demo_sk") long id,
            @Col("hd_buy_potential") @Nullable String buyPotential) {}

    @Table(name = "promotion")
    record Promotion(@Col("p_promo_sk") long id) {}
}
