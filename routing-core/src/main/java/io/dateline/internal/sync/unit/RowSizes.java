package io.dateline.internal.sync.unit;

import io.dateline.internal.model.Role;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What the units of one pass have seen of each table's rows, so that the next unit starts with a full page. */
public final class RowSizes {
    private final Map<Scanned, AtomicLong> heaviestRows = new ConcurrentHashMap<>();

    private record Scanned(Role source, Role store, String table) {}

    PageSize pagesOf(Unit unit, int mostRows) {
        Scanned scanned = new Scanned(unit.source(), unit.scanned(), unit.part().table());
        return new PageSize(mostRows, heaviestRows.computeIfAbsent(scanned, unseen -> new AtomicLong()));
    }
}
