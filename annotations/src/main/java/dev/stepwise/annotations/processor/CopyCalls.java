package dev.stepwise.annotations.processor;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import javax.tools.Diagnostic;
import org.jspecify.annotations.Nullable;

/** Finds the copies whose setters can all be seen, and reports the fields that they cannot fill. Any other is checked when its query is prepared. */
final class CopyCalls extends TreePathScanner<@Nullable Void, @Nullable Void> {
    private final Trees trees;
    private final CopiedFields fields;

    CopyCalls(Trees trees, CopiedFields fields) {
        this.trees = trees;
        this.fields = fields;
    }

    @Override
    public @Nullable Void visitMethodInvocation(MethodInvocationTree call, @Nullable Void unused) {
        if (call.getMethodSelect() instanceof MemberSelectTree method) {
            if (method.getIdentifier().contentEquals("copyOf")) {
                checkCopy(call);
            } else if (method.getIdentifier().contentEquals("as")
                    && call.getArguments().size() == 1) {
                fields.argumentOf(typeOf(method.getExpression()), Api.DSL + ".query.Query", 0)
                        .ifPresent(source -> fields.argumentOf(
                                        typeOf(call.getArguments().get(0)), Api.DSL + ".table.RowType", 1)
                                .ifPresent(target -> report(call, target, List.of(source), Set.of())));
            }
        }
        return super.visitMethodInvocation(call, null);
    }

    private void checkCopy(MethodInvocationTree call) {
        Optional<TypeMirror> target = copied(getCurrentPath());
        if (target.isEmpty()) {
            return;
        }
        Set<String> set = new HashSet<>();
        TreePath end = getCurrentPath();
        while (end.getParentPath().getLeaf() instanceof MemberSelectTree setter
                && copied(end.getParentPath().getParentPath()).isPresent()) {
            set.add(setter.getIdentifier().toString());
            end = end.getParentPath().getParentPath();
        }
        if (isFinished(end)) {
            report(
                    call,
                    target.get(),
                    call.getArguments().stream().map(this::typeOf).toList(),
                    set);
        }
    }

    /** Whether it becomes a plain projection here, on which no further field can be set. */
    private boolean isFinished(TreePath copy) {
        TreePath user = copy.getParentPath();
        if (user.getLeaf() instanceof MethodInvocationTree call) {
            return trees.getElement(user) instanceof ExecutableElement method
                    && call.getArguments().size() == 1
                    && method.getParameters().stream().anyMatch(parameter -> isPlain(parameter.asType()));
        }
        if (!(user.getLeaf() instanceof ReturnTree || user.getLeaf() instanceof LambdaExpressionTree)) {
            return false;
        }
        while (!(user.getLeaf() instanceof LambdaExpressionTree || user.getLeaf() instanceof MethodTree)) {
            user = user.getParentPath();
        }
        return user.getLeaf() instanceof LambdaExpressionTree
                ? trees.getTypeMirror(user) instanceof DeclaredType function
                        && !function.getTypeArguments().isEmpty()
                        && isPlain(function.getTypeArguments()
                                .get(function.getTypeArguments().size() - 1))
                : trees.getElement(user) instanceof ExecutableElement method && isPlain(method.getReturnType());
    }

    private static boolean isPlain(TypeMirror type) {
        return Set.of(Api.DSL + ".table.Projection", Api.DSL + ".table.MaybeRow")
                .contains(ColumnTypes.nameOf(type));
    }

    private Optional<TypeMirror> copied(TreePath expression) {
        return fields.argumentOf(trees.getTypeMirror(expression), Api.DSL + ".table.Copy", 0);
    }

    private TypeMirror typeOf(ExpressionTree part) {
        return trees.getTypeMirror(new TreePath(getCurrentPath(), part));
    }

    private void report(MethodInvocationTree call, TypeMirror target, List<TypeMirror> sources, Set<String> set) {
        List<String> problems = fields.problems(target, sources, set);
        if (!problems.isEmpty()) {
            trees.printMessage(
                    Diagnostic.Kind.ERROR,
                    "the copy cannot fill every field; set these explicitly:\n" + String.join("\n", problems),
                    call,
                    getCurrentPath().getCompilationUnit());
        }
    }
}
