package io.dateline.internal.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.internal.model.Table;
import io.dateline.internal.route.Routes;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;

/** Names a pass in the ledger. A stored format. */
public final class PassNames {
    private PassNames() {}

    /** Equal for passes of one kind over the same columns of the same rows, however their scopes were spelled. */
    public static String of(String kind, Table table, String targetId, Routes masked) {
        StringJoiner rows = new StringJoiner("\n").add(targetId);
        table.schema().columns().forEach(column -> rows.add(column.name()));
        masked.cohorts().forEach(timeline -> rows.add(timeline.toString()));
        new TreeMap<>(masked.overrides()).forEach((account, timeline) -> rows.add(account + "=" + timeline));
        return table.name() + "/" + kind + "/"
                + UUID.nameUUIDFromBytes(rows.toString().getBytes(UTF_8));
    }
}
