package io.dateline.internal.control;

import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.Tombstones;
import io.dateline.internal.mirror.Marker;
import io.dateline.internal.mirror.Replayer;
import io.dateline.internal.route.Rows;
import io.dateline.migration.JournalDepth;
import io.dateline.migration.MigrationSettings;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replays the journal, and makes the routes give it up when it passes a cap. */
final class JournalUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(JournalUpkeep.class);
    /** Kept clear of the oldest timestamp that a store takes. */
    private static final Duration WINDOW_MARGIN = Duration.ofHours(1);

    private final Shared shared;
    private final Follower follower;
    private final Marker marker;
    private final Replayer replayer;
    private final MigrationSettings settings;

    JournalUpkeep(Shared shared, Follower follower, Marker marker, Replayer replayer) {
        this.marker = marker;
        this.shared = shared;
        this.follower = follower;
        this.replayer = replayer;
        this.settings = shared.settings();
    }

    /** One round. Gives the wait before the next. */
    Duration turn() {
        if (!follower.isRegistered()) {
            return settings.upkeep();
        }
        marker.mendDue(this::voidForLostMarks);
        JournalDepth depth = replayer.survey();
        Optional<Side> target = shared.catalogs().target().loaded();
        Duration oldest = target.map(this::oldest).orElse(settings.journalAge());
        String tooOld = "the journal has writes older than " + oldest;
        if (depth.entries() + depth.parked() > settings.journalEntries()) {
            fall("the journal has more than %d writes".formatted(settings.journalEntries()));
        } else if (depth.oldest() != null
                && depth.oldest().plus(oldest).isBefore(shared.clock().instant())) {
            fall(tooOld);
        }
        if (depth.entries() > 0 && target.isEmpty() && follower.state().map().any(Stage::routed)) {
            // How old an entry may be is known only once the target's tables have been read.
            return settings.poll();
        }
        // A repeated write must arrive while any later delete still has its tombstone.
        Duration repeatable = target.flatMap(Tombstones::leastLife)
                .map(life -> life.minus(settings.grace()))
                .orElse(ChronoUnit.FOREVER.getDuration());
        boolean finished = replayer.replay(
                new Replayer.Ages(repeatable, oldest, settings.writeDeadline()),
                () -> shared.records()
                        .update(current -> Steps.fall(current, follower.id(), tooOld)
                                .voiding(Rows.ROUTED, follower.id(), tooOld + ", which are discarded")));
        if (!finished || (depth.entries() > 0 && replayer.survey().entries() > 0)) {
            return finished ? settings.poll().dividedBy(10) : Duration.ZERO;
        }
        return replayer.isIdle() && !follower.state().map().any(Stage::verifiable)
                ? settings.upkeep()
                : settings.poll();
    }

    /** Leaves the marks that wait in this process to the other instances. */
    void handOverMarks() {
        marker.handOver(this::voidForLostMarks);
    }

    private void voidForLostMarks() {
        shared.records()
                .update(current ->
                        current.voiding(Rows.ROUTED, follower.id(), "too many writes failed to mark them all"));
    }

    private void fall(String reason) {
        if (follower.state().map().any(Steps::reliesOnJournal)) {
            LOG.error(
                    "Table {}: rows in SHADOW_READ fall to DUAL_WRITE, since {}",
                    shared.table().name(),
                    reason);
            shared.records().update(current -> Steps.fall(current, follower.id(), reason));
        }
    }

    /** The age past which the journal is given up. */
    private Duration oldest(Side target) {
        return Optional.ofNullable(target.store().capabilities().oldestWrite())
                .map(window -> window.minus(WINDOW_MARGIN))
                .filter(window -> window.compareTo(settings.journalAge()) < 0)
                .orElse(settings.journalAge());
    }
}
