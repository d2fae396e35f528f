package dev.stepwise.annotations.processor;

import com.google.auto.service.AutoService;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Plugin;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;

/** Has javac check each {@code copyOf} and {@code as}, which no type can express. It starts by itself wherever the processor is found. */
@AutoService(Plugin.class)
public final class CopyPlugin implements Plugin {
    @Override
    public String getName() {
        return "Stepwise";
    }

    @Override
    public boolean autoStart() {
        return true;
    }

    @Override
    public void init(JavacTask task, String... arguments) {
        task.addTaskListener(new TaskListener() {
            @Override
            public void finished(TaskEvent event) {
                if (event.getKind() == TaskEvent.Kind.ANALYZE) {
                    Trees trees = Trees.instance(task);
                    TreePath type = trees.getPath(event.getTypeElement());
                    if (type != null) {
                        new CopyCalls(trees, new CopiedFields(task.getElements(), task.getTypes())).scan(type, null);
                    }
                }
            }
        });
    }
}
