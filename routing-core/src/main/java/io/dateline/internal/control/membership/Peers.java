package io.dateline.internal.control.membership;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The other instances' heartbeats as this one has watched them. Thread-safe. */
public final class Peers {
    private final long silenceNanos;
    private final Map<String, Watched> watched = new HashMap<>();
    private Set<String> evicted = Set.of();
    private long lastReading = System.nanoTime();

    /** An instance's last heartbeat, and how long it has gone without a new one. Long gaps between readings count only in part. */
    private static final class Watched {
        @Nullable
        Heartbeat last;

        long quietNanos;
    }

    /** What a reading has brought. If {@code everything}, news may have been missed. */
    record News(boolean everything, Set<String> topics) {}

    Peers(LeaseTerms terms) {
        this.silenceNanos = TimeUnit.MILLISECONDS.toNanos(terms.silence());
    }

    /** Whether the instance is silent. One that has no heartbeat is watched from this call on, and so turns silent in time. */
    public synchronized boolean isSilent(String id) {
        return watched.computeIfAbsent(id, absent -> new Watched()).quietNanos > silenceNanos;
    }

    /** Whether an operator has stated that the instance is dead. */
    public synchronized boolean isEvicted(String id) {
        return evicted.contains(id);
    }

    /** What an instance last published under a key, unless it is silent. */
    public synchronized Optional<String> note(String id, String key) {
        return heartbeat(id)
                .filter(beat -> !isSilent(id))
                .map(beat -> beat.notes().get(key));
    }

    synchronized Optional<Heartbeat> heartbeat(String id) {
        return Optional.ofNullable(watched.get(id)).map(peer -> peer.last);
    }

    synchronized News take(Map<String, Heartbeat> beats, Set<String> nowEvicted) {
        long now = System.nanoTime();
        long elapsed = now - lastReading;
        boolean everything = elapsed > silenceNanos || !evicted.containsAll(nowEvicted);
        lastReading = now;
        evicted = nowEvicted;
        Set<String> topics = new HashSet<>();
        beats.keySet().forEach(id -> watched.computeIfAbsent(id, absent -> new Watched()));
        for (Map.Entry<String, Watched> entry : watched.entrySet()) {
            Watched peer = entry.getValue();
            Heartbeat before = peer.last;
            Heartbeat beat = beats.get(entry.getKey());
            if (beat != null && (before == null || beat.sequence() > before.sequence())) {
                beat.news().forEach((topic, number) -> {
                    if (before == null || !number.equals(before.news().get(topic))) {
                        topics.add(topic);
                    }
                });
                peer.last = beat;
                peer.quietNanos = 0;
            } else {
                boolean wasSilent = peer.quietNanos > silenceNanos;
                // After an outage of the store, the others need a few polls to be heard again.
                peer.quietNanos += Math.min(elapsed, silenceNanos / 4);
                // It may have changed something after its last heartbeat.
                everything |= !wasSilent && peer.quietNanos > silenceNanos;
            }
        }
        watched.entrySet()
                .removeIf(entry -> !beats.containsKey(entry.getKey())
                        && entry.getValue().quietNanos > Membership.HEARTBEAT_LIFE.toNanos());
        return new News(everything, topics);
    }
}
