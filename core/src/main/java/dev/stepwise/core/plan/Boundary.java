package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One of Spark's operators that the planner does not know. It stays as it is, and the steps above and below it are tuned. */
public final class Boundary extends Step {
    /** The operator, which only the compilers can open. */
    public interface Kept {
        /** Spark's name for it. */
        String name();

        /** Whether it depends on which task gets which row, as a sample does. */
        boolean readsPosition();

        /** Whether it puts out one row for each row of its first input. */
        boolean keepsRowCount();

        Flow flow();

        /** By position, the columns of its first input that it is known to hand on unchanged. */
        Map<Integer, Integer> passedOn();

        /** Of a generator: a list over the columns of its input that has an element for each row that it makes. */
        Optional<Expression> generatedList(Step input);

        /** Whether it is a join that has no equality of its two inputs. */
        boolean testsEveryPair();
    }

    /** How an operator's rows come from those of its first input. */
    public enum Flow {
        /** It makes rows of each as it comes, in their order. */
        GENERATES,
        /** It computes each row whole, and hands it on in the same task. */
        OBSERVES,
        /** It shuffles them into several tasks, in no order. */
        SCATTERS,
        UNKNOWN
    }

    private final Kept operator;

    /** Each input has exactly the columns that the operator reads of it, in their order. */
    public Boundary(Label label, List<Step> inputs, Kept operator, List<Slot> output) {
        super(label, inputs, output, List.of());
        this.operator = operator;
    }

    public Kept operator() {
        return operator;
    }

    /** Its columns that are those of its first input. No test may pass the operator by it. */
    public Map<Slot, Expression> passedOn() {
        if (inputs().isEmpty()) {
            return Map.of();
        }
        Map<Slot, Expression> columns = new HashMap<>();
        operator.passedOn()
                .forEach((own, theirs) -> columns.put(
                        output().get(own), inputs().get(0).output().get(theirs).ref()));
        return columns;
    }

    public Flow flow() {
        return inputs().isEmpty() ? Flow.UNKNOWN : operator.flow();
    }

    @Override
    public Set<Slot> filterable() {
        return outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.boundary(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Boundary(
                m.label().apply(label()), inputs().stream().map(m.input()).toList(), operator, m.slots(output()));
    }
}
