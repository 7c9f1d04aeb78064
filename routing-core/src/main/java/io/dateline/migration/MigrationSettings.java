package io.dateline.migration;

import io.dateline.ConfigurationException;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * The timings and caps of a migration. Give all instances the same.
 *
 * @param poll how often an instance reads the routes. A step takes about this long to settle. An instance is silent
 *     after five, or two seconds if that is longer, and its lease for reads in READ_TARGET lasts three
 * @param writeDeadline after which a write is neither sent nor acknowledged
 * @param grace within which a write that was sent has landed or never will; above the deadline plus clock skew.
 *     An instance's lease for all other requests lasts twice this
 * @param mirrorWait how long a write in SHADOW_READ waits for the target before it turns to the journal, per 500 rows
 * @param startupWait how long start-up waits for a fixed route to settle; a third of it, for a target that is silent
 * @param upkeep how often tables are created ahead and retention is applied
 * @param journalEntries past which SHADOW_READ falls to DUAL_WRITE
 * @param journalAge past which an entry is not replayed, and SHADOW_READ falls; well below {@code gc_grace_seconds}
 * @param verificationAge for how long after its end a verification opens the gates to HANDOVER and TARGET
 */
public record MigrationSettings(
        Duration poll,
        Duration writeDeadline,
        Duration grace,
        Duration mirrorWait,
        Duration startupWait,
        Duration upkeep,
        long journalEntries,
        Duration journalAge,
        Duration verificationAge) {

    public static final MigrationSettings DEFAULT = new MigrationSettings(
            Duration.ofSeconds(1),
            Duration.ofSeconds(10),
            Duration.ofSeconds(30),
            Duration.ofMillis(250),
            Duration.ofSeconds(30),
            Duration.ofMinutes(1),
            1_000_000,
            Duration.ofHours(24),
            Duration.ofHours(24));

    public MigrationSettings {
        if (journalEntries < 1
                || Stream.of(poll, writeDeadline, grace, mirrorWait, startupWait, upkeep, journalAge, verificationAge)
                        .anyMatch(time -> time.toMillis() < 1)) {
            throw new ConfigurationException(
                    "Every migration timing must be at least 1 ms, and the journal's cap at least 1.");
        }
        if (grace.compareTo(writeDeadline) <= 0) {
            throw new ConfigurationException(
                    "grace (%s) must be longer than the write deadline (%s), or a late write could undo a delete."
                            .formatted(grace, writeDeadline));
        }
    }

    public MigrationSettings withPoll(Duration time) {
        return new MigrationSettings(
                time,
                writeDeadline,
                grace,
                mirrorWait,
                startupWait,
                upkeep,
                journalEntries,
                journalAge,
                verificationAge);
    }

    /** Sets both at once, since the grace period must stay the longer. */
    public MigrationSettings withDeadlineAndGrace(Duration deadline, Duration gracePeriod) {
        return new MigrationSettings(
                poll,
                deadline,
                gracePeriod,
                mirrorWait,
                startupWait,
                upkeep,
                journalEntries,
                journalAge,
                verificationAge);
    }

    public MigrationSettings withMirrorWait(Duration time) {
        return new MigrationSettings(
                poll, writeDeadline, grace, time, startupWait, upkeep, journalEntries, journalAge, verificationAge);
    }

    public MigrationSettings withStartupWait(Duration time) {
        return new MigrationSettings(
                poll, writeDeadline, grace, mirrorWait, time, upkeep, journalEntries, journalAge, verificationAge);
    }

    public MigrationSettings withUpkeep(Duration time) {
        return new MigrationSettings(
                poll, writeDeadline, grace, mirrorWait, startupWait, time, journalEntries, journalAge, verificationAge);
    }

    public MigrationSettings withJournalCaps(long entries, Duration age) {
        return new MigrationSettings(
                poll, writeDeadline, grace, mirrorWait, startupWait, upkeep, entries, age, verificationAge);
    }

    public MigrationSettings withVerificationAge(Duration age) {
        return new MigrationSettings(
                poll, writeDeadline, grace, mirrorWait, startupWait, upkeep, journalEntries, journalAge, age);
    }
}
