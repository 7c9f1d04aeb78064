package io.dateline.internal.control.upkeep;

import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.Tombstones;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.Steps;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.mirror.JournalReplayer;
import io.dateline.internal.mirror.Marker;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.JournalDepth;
import io.dateline.migration.MigrationSettings;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replays the journal, and makes the routes give it up when it passes a cap. */
public final class JournalUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(JournalUpkeep.class);
    /** Kept clear of the oldest timestamp that a store takes. */
    private static final Duration WINDOW_MARGIN = Duration.ofHours(1);

    private final SharedState shared;
    private final TableAgent agent;
    private final Marker marker;
    private final JournalReplayer replayer;
    private final MigrationSettings settings;
    private final AtomicBoolean news = new AtomicBoolean(true);

    public JournalUpkeep(SharedState shared, TableAgent agent, Marker marker, JournalReplayer replayer) {
        this.marker = marker;
        this.shared = shared;
        this.agent = agent;
        this.replayer = replayer;
        this.settings = shared.settings();
    }

    /** Has the next round look at the journal, which another instance may have written to. */
    public void noteNews() {
        news.set(true);
    }

    /** One round, which makes no request while the journal is known to be empty. Gives the wait before the next. */
    public Duration turn() {
        if (!agent.isRegistered() || (!news.getAndSet(false) && replayer.isIdle())) {
            return settings.poll();
        }
        JournalDepth before = replayer.lastDepth();
        try {
            return replay(before);
        } catch (RuntimeException e) {
            noteNews();
            throw e;
        } finally {
            if (replayer.lastDepth().parked() != before.parked()) {
                shared.membership().announce(shared.journalTopic());
            }
        }
    }

    private Duration replay(JournalDepth before) {
        marker.mendDue(this::voidForLostMarks);
        JournalDepth depth = replayer.survey();
        if (before.entries() == 0 && depth.entries() > 0) {
            shared.membership().announce(shared.journalTopic());
        }
        Optional<Side> target = shared.catalogs().target().loaded();
        Duration oldest = target.map(this::oldest).orElse(settings.journalAge());
        String tooOld = "the journal has writes older than " + oldest;
        if (depth.entries() + depth.parked() > settings.journalEntries()) {
            fall("the journal has more than %d writes".formatted(settings.journalEntries()));
        } else if (depth.oldest() != null
                && depth.oldest().plus(oldest).isBefore(shared.clock().instant())) {
            fall(tooOld);
        }
        if (depth.entries() > 0 && target.isEmpty() && agent.state().map().any(Stage::routed)) {
            // How old an entry may be is known only once the target's tables have been read.
            return settings.poll();
        }
        // A repeated write must arrive while any later delete still has its tombstone.
        Duration repeatable = target.flatMap(Tombstones::leastLife)
                .map(life -> life.minus(settings.grace()))
                .orElse(ChronoUnit.FOREVER.getDuration());
        boolean finished = replayer.replay(
                new JournalReplayer.Ages(repeatable, oldest, settings.writeDeadline()),
                () -> shared.records()
                        .update(current -> Steps.fall(current, agent.id(), tooOld)
                                .voiding(ResolvedScope.ROUTED, agent.id(), tooOld + ", which are discarded")));
        if (!finished || (depth.entries() > 0 && replayer.survey().entries() > 0)) {
            return finished ? settings.poll().dividedBy(10) : Duration.ZERO;
        }
        return settings.poll();
    }

    /** Leaves the marks that wait in this process to the other instances. */
    public void handOverMarks() {
        marker.handOver(this::voidForLostMarks);
    }

    private void voidForLostMarks() {
        shared.records()
                .update(current ->
                        current.voiding(ResolvedScope.ROUTED, agent.id(), "too many writes failed to mark them all"));
    }

    private void fall(String reason) {
        if (agent.state().map().any(Steps::reliesOnJournal)) {
            LOG.error(
                    "Table {}: rows in SHADOW_READ fall to DUAL_WRITE, since {}",
                    shared.table().name(),
                    reason);
            shared.records().update(current -> Steps.fall(current, agent.id(), reason));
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
