package io.dateline.internal.store;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.Version;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The releases of Cassandra that a store's nodes run, or claim to. ScyllaDB claims 3.0.8, and Keyspaces 3.11.2. */
public record Versions(List<Version> ofNodes) {
    /** The first release with {@code system_schema} and with deletes of ranges. */
    static final Version MINIMUM = Version.V3_0_0;

    public static Versions of(CqlSession session) {
        return new Versions(session.getMetadata().getNodes().values().stream()
                .flatMap(node -> Stream.ofNullable(node.getCassandraVersion()))
                .map(Version::nextStable)
                .toList());
    }

    Version oldest() {
        return ofNodes.stream().min(Comparator.naturalOrder()).orElse(MINIMUM);
    }

    /** Whether a clustering column may have an IN when a column that is not frozen is selected (CASSANDRA-12654). */
    boolean takeInBesideCollections() {
        return oldest().compareTo(Version.V4_0_0) >= 0;
    }

    /** Whether Cassandra takes TTL() and WRITETIME() of a frozen collection (CASSANDRA-17628). */
    public boolean stampFrozenCollections() {
        return ofNodes.stream().allMatch(version -> {
            String fixed = version.getMajor() > 3 ? "4.0.5" : version.getMinor() > 0 ? "3.11.14" : "3.0.28";
            return version.compareTo(requireNonNull(Version.parse(fixed))) >= 0;
        });
    }
}
