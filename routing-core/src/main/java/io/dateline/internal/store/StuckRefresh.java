package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.internal.core.context.InternalDriverContext;
import java.lang.reflect.Field;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works around a fault of the driver, up to 4.19.4 at least. A schema refresh that fails before its queries are sent, as
 * when the control connection drops, stays on record as running, and every later refresh of that session waits behind it
 * for ever. The driver offers no way to clear it, so one outage would stop all jobs until a restart.
 */
final class StuckRefresh {
    private static final Logger LOG = LoggerFactory.getLogger(StuckRefresh.class);

    private StuckRefresh() {}

    /** Forgets a refresh that has ended, on the driver's own thread and ahead of any refresh asked for afterwards. */
    static void clear(CqlSession session) {
        if (!(session.getContext() instanceof InternalDriverContext context)) {
            return;
        }
        try {
            Object manager = context.getMetadataManager();
            Object state = field(manager, "singleThreaded").get(manager);
            Field running = field(state, "currentSchemaRefresh");
            ((Executor) field(manager, "adminExecutor").get(manager)).execute(() -> clear(running, state));
        } catch (ReflectiveOperationException | RuntimeException e) {
            LOG.debug("This driver keeps its schema refreshes differently, or its session is closed", e);
        }
    }

    private static void clear(Field running, Object state) {
        try {
            if (running.get(state) instanceof CompletableFuture<?> refresh && refresh.isDone()) {
                running.set(state, null);
            }
        } catch (IllegalAccessException e) {
            throw new LinkageError("The field was made accessible", e);
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
