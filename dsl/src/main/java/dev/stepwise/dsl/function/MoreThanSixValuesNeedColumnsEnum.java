package dev.stepwise.dsl.function;

/** What {@code row(...)} gives, so that javac's message is short, where it has more than six values. Name them in a {@code @Columns} enum, and call its {@code row}. */
public final class MoreThanSixValuesNeedColumnsEnum {
    MoreThanSixValuesNeedColumnsEnum() {}
}
