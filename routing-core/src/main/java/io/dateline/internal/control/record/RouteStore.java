package io.dateline.internal.control.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.StoreException;
import io.dateline.internal.layout.Compression;
import io.dateline.internal.model.CqlValues;
import io.dateline.migration.AuditEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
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
    private static final String AUDIT = "audit";
    private static final int INLINE_CHARACTERS = 32_000;
    private static final int PART_BYTES = 256 << 10;

    private final ControlTables tables;
    private final Clock clock;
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

    public RouteStore(ControlTables tables, Clock clock) {
        this.clock = clock;
        this.tables = tables;
    }

    public RouteRecord read() {
        return !tables.exist()
                ? RouteRecord.NONE
                : untilWhole(() -> tables.documents()
                        .read(tables.owner())
                        .map(document -> load(document.value()))
                        .orElse(RouteRecord.NONE));
    }

    /** Changes the record. {@code change} may be run again, even on its own result. */
    public RouteRecord update(UnaryOperator<RouteRecord> change) {
        Set<Parts> seen = new HashSet<>();
        return untilWhole(() -> {
            Document result = tables.documents()
                    .update(tables.owner(), current -> {
                        Document before =
                                current.orElseGet(() -> new Document(RecordHead.NONE, store(RouteRecord.NONE)));
                        RouteRecord state = load(before);
                        Document after = save(before, change.apply(state));
                        Stream.of(before, after)
                                .flatMap(each -> Stream.ofNullable(each.routes().parts()))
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
    }

    /** The latest entries, newest first. */
    public List<AuditEntry> audit(int limit) {
        List<RecordHead.Note> latest = read().head().notes();
        return Stream.concat(
                        latest.stream(),
                        tables.read(AUDIT, limit).stream()
                                .map(row -> tables.fromJson(row.getString("body"), RecordHead.Note.class)))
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
                tables.write(AUDIT, newestFirst, "body", ControlTables.toJson(note), Duration.ZERO);
            }
            head = head.withNotes(head.notes().stream()
                    .skip(earlier.size())
                    .map(note -> note.dated(clock.millis()))
                    .toList());
        }
        return new Document(head, head.version() == before.head().version() ? before.routes() : store(after));
    }

    private Stored store(RouteRecord state) {
        Stored stored = new Stored(state.map().groups(), null);
        String json = ControlTables.toJson(stored);
        if (json.length() > INLINE_CHARACTERS) {
            ByteBuffer bytes = Compression.compress(UTF_8.encode(json));
            Parts parts =
                    new Parts("routes-" + UUID.randomUUID(), (bytes.remaining() - 1) / PART_BYTES + 1, state.version());
            for (int i = 0; i < parts.count(); i++) {
                ByteBuffer part = bytes.slice(i * PART_BYTES, Math.min(PART_BYTES, bytes.remaining() - i * PART_BYTES));
                tables.write(parts.list(), String.format(Locale.ROOT, "%05d", i), "data", part, Duration.ZERO);
            }
            stored = new Stored(List.of(), parts);
        }
        parsed.put(stored, state.map());
        return stored;
    }

    private RouteRecord load(Document document) {
        Parts parts = document.routes().parts();
        RouteMap map = parsed.getIfPresent(document.routes());
        if (map == null) {
            map = RouteMap.of((parts == null ? document.routes() : join(parts)).groups());
            parsed.put(document.routes(), map);
        }
        return new RouteRecord(document.head(), map);
    }

    private Stored join(Parts parts) {
        List<Row> rows = tables.read(parts.list());
        if (rows.size() != parts.count()) {
            throw new PartsGone();
        }
        ByteBuffer whole = ByteBuffer.allocate(parts.count() * PART_BYTES);
        rows.forEach(row -> whole.put(requireNonNull(row.getByteBuffer("data"))));
        try {
            return tables.fromJson(CqlValues.text(Compression.expand(whole.flip(), Integer.MAX_VALUE)), Stored.class);
        } catch (IOException e) {
            throw tables.unreadable(e);
        }
    }

    private void delete(Parts parts) {
        try {
            tables.delete(parts.list());
        } catch (StoreException e) {
            LOG.warn("The list {} in {} is no longer used, but was not deleted", parts.list(), ControlTables.LISTS, e);
        }
    }

    private RouteRecord untilWhole(Supplier<RouteRecord> attempt) {
        for (int attempts = 1; ; attempts++) {
            try {
                return attempt.get();
            } catch (PartsGone e) {
                if (attempts == 10) {
                    throw tables.unreadable(e);
                }
            }
        }
    }
}
