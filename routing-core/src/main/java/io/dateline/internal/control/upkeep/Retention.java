package io.dateline.internal.control.upkeep;

import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.Member;
import java.util.List;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drops the tables below a catalog's floor, once every instance keeps to that floor. */
final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

    private Retention() {}

    /** Takes what an instance reports as its floor for this catalog. Blocks. */
    static void dropBelow(
            long floor, TargetCatalog catalog, SharedState shared, ToLongFunction<Member.Progress> floorOf) {
        List<Member> behind = shared.members().listAll().stream()
                .filter(member -> floorOf.applyAsLong(member.progress()) < floor)
                .toList();
        if (behind.isEmpty()) {
            catalog.dropExpired(floor);
        }
        behind.stream()
                .filter(Member::silent)
                .forEach(member -> LOG.warn(
                        "Table {}: retention waits for instance {}, which is silent",
                        shared.table().name(),
                        member.id()));
    }
}
