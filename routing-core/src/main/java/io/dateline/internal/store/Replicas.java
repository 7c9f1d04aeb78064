package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.servererrors.UnavailableException;
import io.dateline.Dialect;
import io.dateline.StoreException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The consistency levels that control needs of one store, by the datacenters that the driver knows of now. */
public record Replicas(CqlSession session, Capabilities capabilities) {

    public boolean spanDatacenters() {
        return !capabilities.isKeyspaces()
                && session.getMetadata().getNodes().values().stream()
                                .flatMap(node -> Stream.ofNullable(node.getDatacenter()))
                                .distinct()
                                .count()
                        > 1;
    }

    /** Sees whatever was written at {@link #all}. */
    public ConsistencyLevel any() {
        return capabilities.isKeyspaces() ? capabilities.quorum() : ConsistencyLevel.ONE;
    }

    public ConsistencyLevel all() {
        return capabilities.isKeyspaces() ? capabilities.quorum() : ConsistencyLevel.ALL;
    }

    /** For a read that must see what any one datacenter has written, and leave its answer in each. */
    public ConsistencyLevel inEveryDatacenter() {
        if (!spanDatacenters()) {
            return capabilities.quorum();
        }
        // ScyllaDB does not read at EACH_QUORUM.
        return capabilities.dialect() == Dialect.CASSANDRA ? ConsistencyLevel.EACH_QUORUM : ConsistencyLevel.ALL;
    }

    /** The coordinator's finding that too few replicas are up, if that is why a request failed. */
    public static Optional<UnavailableException> shortage(@Nullable Throwable error) {
        if (error instanceof AllNodesFailedException all) {
            return all.getAllErrors().values().stream()
                    .flatMap(List::stream)
                    .flatMap(each -> shortage(each).stream())
                    .findFirst();
        }
        return error instanceof StoreException
                ? shortage(error.getCause())
                : Optional.ofNullable(error instanceof UnavailableException few ? few : null);
    }
}
