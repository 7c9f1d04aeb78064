package io.dateline.internal.control.record;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.StoreException;
import io.dateline.internal.store.Replicas;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoredJson;
import io.dateline.migration.AuditEntry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a table's record, and changes it by compare-and-set. Routes too large for its cell are written first, as parts
 * under a new name, and the record then points at them. Methods block.
 */
public final class RouteStore {
    private static final Logger LOG = LoggerFactory.getLogger(RouteStore.class);
    private static final int INLINE_CHARACTERS = 32_000;
    private static final int READ_ATTEMPTS = 10;

    private final ControlTables tables;
    private final String owner;
    private final SharedDocuments<Document> documents;
    private final ControlList audit;
    private final Clock clock;
    private final Runnable onChange;
    private final Cache<Stored, RouteMap> parsed =
            Caffeine.newBuilder().maximumSize(2).executor(Runnable::run).build();

    /** The record's stored form. */
    record Document(RecordHead head, Stored routes) {}

    /** The routes themselves, or where they are. */
    record Stored(List<RouteMap.Group> groups, @Nullable Parts parts) {}

    record Parts(String list, int count, long version) {}

    /** The record has moved on, and the parts that it named have been deleted. */
    private static final class PartsGone extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /**
     * @param owner the name under which the table's rows are kept
     * @param onChange run after each attempt to change the record, since one that fails may have been applied
     */
    public RouteStore(ControlTables tables, String owner, Clock clock, Runnable onChange) {
        this.tables = tables;
        this.owner = owner;
        this.documents = tables.documents(Document.class);
        this.audit = tables.list(owner, "audit");
        this.clock = clock;
        this.onChange = onChange;
    }

    /** Reads a record that belongs to no open table. */
    public static RouteRecord read(ControlTables tables, String owner) {
        return new RouteStore(tables, owner, Clock.fixed(Instant.EPOCH, ZoneOffset.UTC), () -> {}).read();
    }

    public RouteRecord read() {
        return !tables.exist()
                ? RouteRecord.NONE
                : untilWhole(() -> documents
                        .read(owner)
                        .map(document -> load(document.value()))
                        .orElse(RouteRecord.NONE));
    }

    /** Makes sure that an instance which reads the record in its own datacenter alone gets the present one. */
    public void spread() {
        Replicas replicas = tables.store().replicas();
        if (replicas.spanDatacenters() && tables.exist()) {
            documents.read(owner, replicas.inEveryDatacenter());
        }
    }

    /** Changes the record. {@code change} may be run again, even on its own result. */
    public RouteRecord update(UnaryOperator<RouteRecord> change) {
        Set<Parts> seen = new HashSet<>();
        AtomicBoolean changed = new AtomicBoolean();
        try {
            return untilWhole(() -> {
                Document result = documents
                        .update(owner, current -> {
                            Document before =
                                    current.orElseGet(() -> new Document(RecordHead.NONE, store(RouteRecord.NONE)));
                            Document after = save(before, change.apply(load(before)));
                            changed.compareAndSet(false, !after.equals(before));
                            Stream.of(before, after)
                                    .flatMap(each ->
                                            Stream.ofNullable(each.routes().parts()))
                                    .forEach(seen::add);
                            return after;
                        })
                        .value();
                // Parts for a later version may belong to a compare-and-set that timed out, and can still be applied.
                seen.stream()
                        .filter(parts -> parts.version() <= result.head().version()
                                && !parts.equals(result.routes().parts()))
                        .forEach(this::delete);
                return load(result);
            });
        } finally {
            if (changed.get()) {
                onChange.run();
            }
        }
    }

    /** The latest entries, newest first. */
    public List<AuditEntry> audit(int limit) {
        return Stream.concat(
                        read().head().notes().stream(), audit.bodies(RecordHead.Note.class, limit).values().stream())
                .distinct()
                .sorted(Comparator.comparingLong(RecordHead.Note::number).reversed())
                .limit(limit)
                .map(RecordHead.Note::entry)
                .toList();
    }

    private Document save(Document before, RouteRecord after) {
        RecordHead head = after.head();
        List<RecordHead.Note> earlier = before.head().notes();
        if (head.notes().size() > earlier.size()) {
            for (RecordHead.Note note : earlier) {
                String newestFirst = String.valueOf(Long.MAX_VALUE - note.number());
                audit.at(tables.store().capabilities().quorum()).put(newestFirst, "body", note, Duration.ZERO);
            }
            head = head.withNotes(head.notes().stream()
                    .skip(earlier.size())
                    .map(note -> note.dated(clock.millis()))
                    .toList());
        }
        return new Document(head, head.version() == before.head().version() ? before.routes() : store(after));
    }

    private Stored store(RouteRecord record) {
        Stored stored = new Stored(record.map().groups(), null);
        if (StoredJson.write(stored).length() > INLINE_CHARACTERS) {
            String list = "routes-" + UUID.randomUUID();
            int count = tables.list(owner, list)
                    .at(tables.store().capabilities().quorum())
                    .putWhole(stored, Duration.ZERO);
            stored = new Stored(List.of(), new Parts(list, count, record.version()));
        }
        parsed.put(stored, record.map());
        return stored;
    }

    private RouteRecord load(Document document) {
        Parts parts = document.routes().parts();
        RouteMap map = parsed.getIfPresent(document.routes());
        if (map == null) {
            Stored whole = parts == null
                    ? document.routes()
                    : tables.list(owner, parts.list()).whole(Stored.class).orElseThrow(PartsGone::new);
            map = RouteMap.of(whole.groups());
            parsed.put(document.routes(), map);
        }
        return new RouteRecord(document.head(), map);
    }

    private void delete(Parts parts) {
        try {
            tables.list(owner, parts.list()).clear();
        } catch (StoreException e) {
            LOG.warn("The list {} in {} is no longer used, but was not deleted", parts.list(), ControlTables.LISTS, e);
        }
    }

    private RouteRecord untilWhole(Supplier<RouteRecord> attempt) {
        for (int attempts = 1; ; attempts++) {
            try {
                return attempt.get();
            } catch (PartsGone e) {
                if (attempts == READ_ATTEMPTS) {
                    throw tables.list(owner, "routes").unreadable(e);
                }
            }
        }
    }
}
