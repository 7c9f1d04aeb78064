package io.dateline.internal.control.membership;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.internal.control.record.ControlTables;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The instances that serve a table. Registration and heartbeat are separate cells, so that the heartbeat of one that was
 * evicted does not make it a member again. Methods block.
 */
public final class Registrations {
    /** The host, from the JVM's "pid@host". */
    static final String HOST = ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");

    private static final String PID_SPACE = pidSpace();
    private static final int PROTOCOL = 2;
    private static final String LIST = "instances";
    private static final Duration BEAT_LIFE = Duration.ofDays(7);
    private static final long SHORTEST_SILENCE_MILLIS = 2000;
    private static final long START_TIME_ERROR_MILLIS = 2000;

    private final ControlTables tables;
    private final Clock clock;

    /**
     * What an instance says of itself once. Stored as JSON.
     *
     * @param space within which the pid means something; empty if that is not known
     * @param started when its process did; 0 if that is not known
     * @param silence how long a gap in its heartbeat makes it silent
     * @param protocol the rules that it keeps; 0 for the first release, which does not write it
     */
    public record Registration(
            String host, String space, long pid, long started, boolean fixed, long silence, long at, int protocol) {}

    /**
     * What an instance says of itself again and again. Stored as JSON.
     *
     * @param version the oldest routes under which it may still acknowledge a write
     * @param prepared the latest version since which it has read the target's catalog
     * @param floor the retention floor that it keeps to
     */
    public record Beat(
            long version,
            long prepared,
            long floor,
            @Nullable String problem,
            long at) {
        public Beat timeless() {
            return new Beat(version, prepared, floor, problem, 0);
        }
    }

    /** An instance as it was seen at one millisecond. */
    public record Member(String id, Registration registration, Beat beat, long seenAt) {
        public boolean isSilent() {
            return seenAt - beat.at() > registration.silence();
        }

        public boolean isOutdated() {
            return registration.protocol() < PROTOCOL;
        }

        /** Whether it ran on this host, in a process that is no more: what kill -9 and a restart leave behind. */
        public boolean isDeadNeighbour() {
            return isSilent()
                    && registration.host().equals(HOST)
                    && (isVisible() || isReplaced())
                    && ProcessHandle.of(registration.pid())
                            .map(Registrations::startOf)
                            .filter(start -> start == 0
                                    || registration.started() == 0
                                    || Math.abs(start - registration.started()) < START_TIME_ERROR_MILLIS)
                            .isEmpty();
        }

        /** Containers that share a host name cannot see each other's processes. */
        private boolean isVisible() {
            return !PID_SPACE.isEmpty() && PID_SPACE.equals(registration.space());
        }

        /** As in a restarted container. "localhost" names no machine: it is what a JVM says when it cannot tell. */
        private boolean isReplaced() {
            return !HOST.startsWith("localhost")
                    && beat.at() < ManagementFactory.getRuntimeMXBean().getStartTime();
        }
    }

    public Registrations(ControlTables tables, Clock clock) {
        this.clock = clock;
        this.tables = tables;
    }

    public static String newId() {
        return HOST + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    public void register(String id, boolean fixed, Duration poll) {
        ProcessHandle process = ProcessHandle.current();
        Registration registration = new Registration(
                HOST,
                PID_SPACE,
                process.pid(),
                startOf(process),
                fixed,
                Math.max(5 * poll.toMillis(), SHORTEST_SILENCE_MILLIS),
                clock.millis(),
                PROTOCOL);
        tables.write(LIST, id, "body", ControlTables.toJson(registration), Duration.ZERO);
    }

    public void beat(String id, Beat beat) {
        tables.write(LIST, id, "beat", ControlTables.toJson(beat), BEAT_LIFE);
    }

    public void remove(String id) {
        tables.delete(LIST, id);
    }

    public List<Member> list() {
        return tables.read(LIST).stream()
                .filter(row -> !row.isNull("body"))
                .map(this::member)
                .toList();
    }

    private Member member(Row row) {
        Registration registration = tables.fromJson(row.getString("body"), Registration.class);
        Beat beat = row.isNull("beat")
                ? new Beat(0, 0, Long.MIN_VALUE, null, registration.at())
                : tables.fromJson(row.getString("beat"), Beat.class);
        return new Member(requireNonNull(row.getString("id")), registration, beat, clock.millis());
    }

    /** The kernel's boot and this process's pid namespace, which only Linux tells. */
    private static String pidSpace() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip() + " "
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
        } catch (IOException notLinux) {
            return "";
        }
    }

    private static long startOf(ProcessHandle process) {
        return process.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
    }
}
