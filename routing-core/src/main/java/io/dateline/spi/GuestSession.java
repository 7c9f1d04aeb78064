package io.dateline.spi;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Store;
import io.dateline.internal.engine.GuestRouter;
import java.time.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A session that routes, for a process that uses the application's tables but has none of their settings.
 *
 * <p>The first statement on a table opens it from the definition that the application has stored, and registers the process
 * as an instance, so that every step waits for it. A table with no definition is served in LEGACY until it has one. The
 * process helps with the table's jobs as any instance does, but begins no move, stores no definition and drops no table.
 */
public final class GuestSession {
    private GuestSession() {}

    /**
     * Makes no request. Account functions are looked for in the present context class loader. Closing the result
     * deregisters the process, and then closes {@code legacy}.
     *
     * @param legacy statements are prepared on it, so it must keep a table of each name that they use
     * @param target null if the tables move within legacy's cluster. Its session is asked for once for each keyspace
     * @param targetKeyspaces the target's name for each keyspace that has another there. Names are exact and unquoted
     */
    public static CqlSession over(CqlSession legacy, @Nullable Store target, Map<String, String> targetKeyspaces) {
        return over(Store.of(legacy), target, targetKeyspaces);
    }

    /** The same, with settings for legacy. Its session is asked for at once, and its keyspace and level are not used. */
    public static CqlSession over(Store legacy, @Nullable Store target, Map<String, String> targetKeyspaces) {
        return new GuestRouter(legacy.session().get(), legacy, target, Map.copyOf(targetKeyspaces), Clock.systemUTC());
    }
}
