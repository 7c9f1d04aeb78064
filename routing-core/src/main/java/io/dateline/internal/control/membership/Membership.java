package io.dateline.internal.control.membership;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.SharedReload;
import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.write.Timestamps;
import io.dateline.migration.MigrationSettings;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's place among those that share one keyspace's control tables. At each poll it writes one heartbeat and
 * reads the others', whatever the number of its tables. Heartbeats carry news of what has changed, so nothing else needs
 * polling while nothing happens.
 *
 * <p>The same reading is the instance's lease. It may come from any replica, and holds unless it shows that the
 * instance has been {@linkplain #expire expired}. Whoever expires an instance records that on every replica, and waits
 * out the lease before it takes a step without it. An instance that finds itself expired takes a new id.
 */
public final class Membership implements AutoCloseable {
    static final Duration HEARTBEAT_LIFE = Duration.ofMinutes(10);

    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    /** A container's runtime gives its name in the variable. */
    private static final String HOST = Objects.requireNonNullElseGet(
            System.getenv("HOSTNAME"),
            () -> ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", ""));

    private static final String EXPIRED = "expired/";
    private static final String EVICTED = "evicted/";
    private static final Duration MARK_LIFE = Duration.ofDays(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final ControlTables tables;
    private final MigrationSettings settings;
    private final LeaseTerms terms;
    private final Peers peers;
    private final SharedReload<Lease> renewals;
    private final PeriodicTasks.Handle polling;
    private final List<Subscriber> subscribers = new CopyOnWriteArrayList<>();
    private final Map<String, Announcement> announced = new ConcurrentHashMap<>();
    private final Map<String, Supplier<String>> notes = new ConcurrentHashMap<>();
    private final AtomicLong sequence = new AtomicLong();
    private volatile String id = newId();
    private volatile Lease lease = new Lease(null, System.nanoTime());
    private volatile long skew;
    private volatile boolean closed;

    /**
     * A reading that showed the instance not to be expired.
     *
     * @param id null if there were no control tables, so that every row was in LEGACY
     * @param begunNanos when the reading began, on the monotonic clock
     */
    public record Lease(@Nullable String id, long begunNanos) {}

    private record Subscriber(String topic, Runnable listener) {}

    private record Announcement(long number, Deadline stale) {}

    /** Makes a first reading, which blocks. */
    public Membership(
            ControlTables tables, MigrationSettings settings, LeaseTerms terms, Executor threads, PeriodicTasks tasks) {
        this.tables = tables;
        this.settings = settings;
        this.terms = terms;
        this.peers = new Peers(terms);
        this.renewals = new SharedReload<>(this::read, threads);
        read();
        this.polling = tasks.start("following the other instances", unregisteredPoll(), this::poll);
        polling.wake();
    }

    /** The host's name, and eight hexadecimal digits. */
    public static String newId() {
        return HOST + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    public String id() {
        return id;
    }

    public LeaseTerms terms() {
        return terms;
    }

    public Peers peers() {
        return peers;
    }

    public Lease lease() {
        return lease;
    }

    /** Gives a lease from a reading that begins after this call. */
    public CompletableFuture<Lease> renew() {
        return renewals.afterNow();
    }

    /** How often an instance looks for control tables. It is short, since a first start-up may have to wait for two. */
    public Duration unregisteredPoll() {
        return Collections.min(List.of(settings.poll(), Duration.ofSeconds(1)));
    }

    /** How long an instance that found no control tables may acknowledge writes without looking again. */
    public Duration unregisteredLease() {
        return unregisteredPoll().multipliedBy(2);
    }

    /** Has every instance look at a topic again. Does not block. */
    public void announce(String topic) {
        announced.put(
                topic,
                new Announcement(sequence.incrementAndGet(), Deadline.in(Duration.ofMillis(4 * terms.silence()))));
        polling.wake();
        tell(new Peers.News(false, Set.of(topic)));
    }

    /**
     * The listener must return at once. It is also told when news may have been missed, and when an instance turns silent.
     *
     * @return ends the subscription
     */
    public Runnable subscribe(String topic, Runnable listener) {
        Subscriber subscriber = new Subscriber(topic, listener);
        subscribers.add(subscriber);
        return () -> subscribers.remove(subscriber);
    }

    /** Puts a text in each heartbeat from now on, or with null ends that. */
    public void publish(String key, @Nullable Supplier<String> note) {
        notes.compute(key, (same, before) -> note);
        polling.wake();
    }

    /** Ends another instance's lease renewals. Blocks, and needs every replica. */
    public void expire(String other) {
        list().at(tables.store().replicas().all()).put(EXPIRED + other, "beat", "", MARK_LIFE);
    }

    /** Records an operator's word that an instance is dead, so that no one waits out its lease. Blocks. */
    public void evict(String other) {
        list().put(EVICTED + other, "beat", "", MARK_LIFE);
        polling.wake();
    }

    /** Stops the heartbeat, after one more that carries the last news. */
    @Override
    public void close() {
        closed = true;
        polling.stop();
        try {
            if (lease.id() != null) {
                beat();
            }
        } catch (StoreException e) {
            LOG.debug("Instance {} could not send its last heartbeat. The others look again once it is silent", id, e);
        }
    }

    long skew() {
        return skew;
    }

    private Duration poll() {
        if (lease.id() == null) {
            return read().id() == null ? unregisteredPoll() : Duration.ZERO;
        }
        try {
            beat();
        } finally {
            read();
        }
        return settings.poll();
    }

    private void beat() {
        announced.values().removeIf(news -> news.stale().hasPassed());
        Map<String, Long> news = new HashMap<>();
        announced.forEach((topic, announcement) -> news.put(topic, announcement.number()));
        Map<String, String> texts = new HashMap<>();
        notes.forEach((key, note) -> texts.put(key, note.get()));
        Heartbeat beat = new Heartbeat(sequence.incrementAndGet(), Timestamps.now() / 1000 - skew, skew, news, texts);
        fromAnyReplica().put(id, "beat", beat, closed ? Duration.ofMillis(4 * terms.silence()) : HEARTBEAT_LIFE);
    }

    private Lease read() {
        long begun = System.nanoTime();
        if (!tables.exist()) {
            return grant(new Lease(null, begun));
        }
        String self = id;
        long before = Timestamps.now() / 1000;
        ControlList list = fromAnyReplica();
        List<Row> rows = list.select("beat, now() AS time");
        long after = Timestamps.now() / 1000;
        Map<String, Heartbeat> beats = new HashMap<>();
        Set<String> evicted = new HashSet<>();
        // After so long without a reading, a mark against this instance may have come and gone, so it assumes one.
        boolean expired = begun - lease.begunNanos() > MARK_LIFE.toNanos() / 2;
        for (Row row : rows) {
            String key = ControlList.idOf(row);
            expired |= key.equals(EXPIRED + self) || key.equals(EVICTED + self);
            if (key.startsWith(EVICTED)) {
                evicted.add(key.substring(EVICTED.length()));
            } else if (!key.startsWith(EXPIRED) && !key.equals(self)) {
                beats.put(key, list.parse(row.getString("beat"), Heartbeat.class));
            }
        }
        if (!rows.isEmpty()) {
            // The store read its clock at some time between the two readings of this one.
            long store = Uuids.unixTimestamp(requireNonNull(rows.get(0).getUuid("time")));
            skew = Math.max(before, Math.min(after, store)) - store;
        }
        Peers.News news = peers.take(beats, evicted);
        boolean joins = lease.id() == null || expired;
        Lease granted = grant(new Lease(expired ? replace(self) : self, begun));
        tell(joins ? new Peers.News(true, Set.of()) : news);
        return granted;
    }

    /** Takes a new id. No instance can have marked an id that did not exist yet, so the present reading is a lease for it. */
    private synchronized String replace(String expired) {
        if (id.equals(expired)) {
            id = newId();
            LOG.warn("Instance {} was taken for dead, and goes on as {}", expired, id);
        }
        return id;
    }

    private synchronized Lease grant(Lease granted) {
        if (granted.begunNanos() - lease.begunNanos() > 0
                && (granted.id() == null ? lease.id() == null : id.equals(granted.id()))) {
            lease = granted;
        }
        return granted;
    }

    private void tell(Peers.News news) {
        subscribers.stream()
                .filter(subscriber -> news.everything() || news.topics().contains(subscriber.topic()))
                .forEach(subscriber -> subscriber.listener().run());
    }

    private ControlList list() {
        return tables.list(ControlTables.FLEET, "instances");
    }

    private ControlList fromAnyReplica() {
        return list().at(tables.store().replicas().any(), TIMEOUT);
    }
}
