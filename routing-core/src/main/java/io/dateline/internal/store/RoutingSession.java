package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.CqlSession;

/** A session that routes. A store that is given one uses the session under it, since its own requests must not be routed again. */
public interface RoutingSession extends CqlSession {
    CqlSession unrouted();
}
