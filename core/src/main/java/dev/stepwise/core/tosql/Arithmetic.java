package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.tosql.Sql.Precedence;
import java.util.List;

/** Writes arithmetic in the types that the typed query computes in. */
record Arithmetic(ExpressionWriter expressions) {
    Sql write(Scalar operator, Expression arithmetic) {
        if (ExactDecimals.isArithmetic(arithmetic)) {
            return ofDecimals(operator, arithmetic);
        }
        List<Expression> bare =
                arithmetic.arguments().stream().map(Coercions::bare).toList();
        // Spark divides integers as doubles by itself.
        boolean dividesIntegers = operator == Scalar.DIVIDE
                && bare.stream().allMatch(operand -> operand.type().isInteger());
        return infix(operator, dividesIntegers ? bare : Coercions.ofOneType(arithmetic.arguments()));
    }

    private Sql ofDecimals(Scalar operator, Expression arithmetic) {
        List<Expression> operands = ExactDecimals.operands(arithmetic).orElseThrow();
        Expression a = operands.get(0);
        Expression b = operands.get(1);
        Expression right = Coercions.besideDecimal(b);
        Sql result = infix(operator, List.of(right.type().isInteger() ? a : Coercions.besideDecimal(a), right));
        return ExactDecimals.sparksType(arithmetic, a, b).equals(arithmetic.type())
                ? result
                : result.cast(arithmetic.type());
    }

    private Sql infix(Scalar operator, List<Expression> operands) {
        boolean adds = operator == Scalar.PLUS || operator == Scalar.MINUS;
        return expressions
                .write(operands.get(0))
                .infix(operator.sql(), adds ? Precedence.SUM : Precedence.PRODUCT, expressions.write(operands.get(1)));
    }
}
