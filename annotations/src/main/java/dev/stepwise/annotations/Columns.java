package dev.stepwise.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks an enum whose constants name the columns of a row, like the column list of a CTE. Their types follow from the values. For
 * {@code enum Monthly { store, month, sales }} this generates {@code MonthlyTable.MONTHLY}, whose {@code row} takes one value for each name.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface Columns {}
