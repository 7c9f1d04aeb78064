package io.dateline.internal.sync.rows;

import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Timestamps;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Sends the reads by which {@link Lifetimes} finds expiries, and lets a refusal of them be seen. */
public final class LaterReadTrial {

    private LaterReadTrial() {}

    public static boolean appliesTo(StoreClient store, PhysicalTable scratch) {
        return LaterRead.isPossible(store, scratch);
    }

    /** Asks for the first row alone, and then with another of its physical partition if there is one. Blocks. */
    public static void run(StoreClient store, PhysicalTable scratch, List<RowKey> keys) {
        StoredRow.Place place = new StoredRow.Place(scratch, scratch.partitionOf(keys.get(0)));
        List<Clustering> rows = keys.stream()
                .filter(key -> scratch.partitionOf(key).equals(place.partition()))
                .map(RowKey::clustering)
                .limit(2)
                .toList();
        long tomorrow = TimeUnit.MICROSECONDS.toSeconds(Timestamps.now()) + TimeUnit.DAYS.toSeconds(1);
        for (int asked = 1; asked <= rows.size(); asked++) {
            Futures.await(
                    LaterRead.ask(store, new LaterRead.Question(place, rows.subList(0, asked), List.of(), tomorrow)));
        }
    }
}
