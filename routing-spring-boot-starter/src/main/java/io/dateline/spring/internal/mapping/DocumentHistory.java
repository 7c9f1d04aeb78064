package io.dateline.spring.internal.mapping;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.dateline.ConfigurationException;
import io.dateline.spring.DocumentVersion;
import io.dateline.spring.Upgrade;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The versions of one document class, as its annotations declare them. */
final class DocumentHistory {
    private static final ClassValue<DocumentHistory> OF_CLASS = new ClassValue<>() {
        @Override
        protected DocumentHistory computeValue(Class<?> type) {
            return new DocumentHistory(type);
        }
    };

    private final Class<?> type;
    private final VersionLabel label;
    private final NavigableMap<Integer, Method> steps = new TreeMap<>();

    /** A step that threw. It has the trace of the step's exception, but not its message, which may quote the document. */
    static final class StepFailedException extends Exception {
        private static final long serialVersionUID = 1;

        StepFailedException(Method step, Throwable thrown) {
            super("the upgrade %s threw %s"
                    .formatted(step.getName(), thrown.getClass().getName()));
            setStackTrace(thrown.getStackTrace());
        }
    }

    private DocumentHistory(Class<?> type) {
        this.type = type;
        DocumentVersion declared = type.getAnnotation(DocumentVersion.class);
        label = declared == null
                ? VersionLabel.FIRST
                : new VersionLabel(
                        declared.value(),
                        declared.readableFrom(),
                        declared.editableFrom() == 0 ? declared.value() : declared.editableFrom());
        if (!label.isValid()) {
            throw problem("its @DocumentVersion needs 1 <= readableFrom <= editableFrom <= value.");
        }
        for (Method method : type.getDeclaredMethods()) {
            if (method.isAnnotationPresent(Upgrade.class)) {
                addStep(method.getAnnotation(Upgrade.class).to(), method);
            }
        }
        for (int version = 2; version <= label.version(); version++) {
            if (!steps.containsKey(version)) {
                throw problem(
                        "it has no @Upgrade(to = %d). Add one, with an empty body if old documents need no change."
                                .formatted(version));
            }
        }
    }

    static DocumentHistory of(Class<?> type) {
        return OF_CLASS.get(type);
    }

    VersionLabel label() {
        return label;
    }

    /** Brings a document up to this version, in place. */
    void upgrade(ObjectNode document, int from) throws StepFailedException {
        for (Method step : steps.tailMap(from, false).values()) {
            try {
                step.invoke(null, document);
            } catch (InvocationTargetException e) {
                throw new StepFailedException(step, e.getTargetException());
            } catch (IllegalAccessException e) {
                throw new LinkageError(step + " was made accessible", e);
            }
        }
    }

    private void addStep(int to, Method method) {
        if (!Modifier.isStatic(method.getModifiers())
                || method.getReturnType() != void.class
                || !List.of(method.getParameterTypes()).equals(List.of(ObjectNode.class))) {
            throw problem("an @Upgrade must be declared as static void %s(%s document)."
                    .formatted(method.getName(), ObjectNode.class.getName()));
        }
        if (to < 2 || to > label.version()) {
            throw problem("%s upgrades to version %d, but upgrades begin at 2 and its @DocumentVersion is %d."
                    .formatted(method.getName(), to, label.version()));
        }
        if (steps.put(to, method) != null) {
            throw problem(
                    "it has more than one @Upgrade(to = %d). Join them, since their order is unknown.".formatted(to));
        }
        method.setAccessible(true);
    }

    private ConfigurationException problem(String problem) {
        return new ConfigurationException("Document class " + type.getName() + ": " + problem);
    }
}
