package dev.stepwise.core.stats;

import java.util.List;
import java.util.stream.DoubleStream;

/**
 * Where the numbers, days or times of some sampled rows lie, as {@code Operator.Position} has it. They are the user's data, so they are
 * neither shown nor stored.
 *
 * @param columns each has one position for each row, and NaN for a null
 */
public record Positions(List<List<Double>> columns) {
    public int rows() {
        return columns.get(0).size();
    }

    public DoubleStream of(int column) {
        return columns.get(column).stream().mapToDouble(Double::doubleValue);
    }

    public double get(int column, int row) {
        return columns.get(column).get(row);
    }
}
