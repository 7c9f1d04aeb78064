package io.dateline.internal.control.gates;

import static java.util.stream.Collectors.joining;

import io.dateline.Phase;
import io.dateline.internal.control.membership.Registrations;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.Lists;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.JournalDepth;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The gates, as they stand for one reading of the record. Each fact is read when it is first needed, and so after the
 * record: an instance that registers later than that is sure to read these routes, or newer ones.
 */
public final class Gates {
    private final SharedState shared;
    private final List<Registrations.Member> members;
    private final RouteRecord state;
    private @Nullable JournalDepth journal;

    public Gates(SharedState shared, RouteRecord read) {
        this.shared = shared;
        this.members = shared.members().list();
        long everywhere = members.stream()
                .mapToLong(member -> member.beat().version())
                .min()
                .orElse(0);
        this.state = read.with(head -> head.settling(Math.min(everywhere, read.version()), shared.now()));
    }

    /** The record, settled as far as the instances allow. */
    public RouteRecord state() {
        return state;
    }

    public List<Registrations.Member> members() {
        return members;
    }

    /** What keeps rows that are on the move from their next step. */
    public Optional<Hold> beforeStep(Stage stage) {
        Optional<Hold> hold = settling(List.of(stage));
        if (stage.advances()) {
            hold = hold.or(this::discovery).or(this::silence).or(this::upgrade);
        }
        if (stage.atGate() && !stage.forced()) {
            hold = hold.or(() -> verification(List.of(stage)));
        }
        if (!stage.advances() || !stage.next().isAtLeast(Phase.HANDOVER)) {
            return hold;
        }
        // The journal is looked at before HANDOVER, to keep that short, and again before each later step.
        return hold.or(() -> stage.awaitsPreparation() ? target() : Optional.empty())
                .or(this::journal)
                .or(() -> stage.forced() ? Optional.empty() : parked());
    }

    /** What keeps a comparison of these rows from proving anything, in the order in which it must be cleared. */
    public List<Hold> beforeVerifying(ResolvedScope rows, List<Stage> stages) {
        return Stream.of(settling(stages), grace(stages), copyJobs(rows), journal(), parked())
                .flatMap(Optional::stream)
                .toList();
    }

    /** What keeps rows from the goals that they would be given. What a verified move can wait out is left out. */
    public List<Hold> beforeMove(ResolvedScope rows, List<Stage> stages) {
        List<Stage> gated = stages.stream().filter(Stage::crossesGate).toList();
        List<Stage> unproven = gated.stream().filter(stage -> !isProven(stage)).toList();
        if (gated.isEmpty()) {
            return List.of();
        } else if (unproven.isEmpty()) {
            return Stream.concat(copyJobs(rows).stream(), parked().stream()).toList();
        } else if (unproven.stream().allMatch(Stage::verifiable)) {
            List<Hold> before = beforeVerifying(rows, unproven);
            List<Hold> verification = verification(unproven).stream().toList();
            // What has shut the gate says more than the wait that follows from it.
            boolean shut = justVoided().isPresent()
                    || unproven.stream().allMatch(stage -> stage.advances() && stage.phase() != Phase.SHADOW_READ);
            return shut && before.stream().allMatch(hold -> hold.gate() == Gate.SETTLING || hold.gate() == Gate.GRACE)
                    ? Lists.concat(verification, before)
                    : Lists.concat(before, verification);
        }
        return verification(unproven).stream().toList();
    }

    public Optional<Hold> settling(List<Stage> stages) {
        long awaited = stages.stream().mapToLong(Stage::since).max().orElse(0);
        if (awaited <= state.head().settledVersion()) {
            return Optional.empty();
        }
        return hold(
                Gate.SETTLING,
                "Version %d has yet to settle on %s."
                        .formatted(awaited, names(member -> member.beat().version() < awaited)));
    }

    /** The first release verifies less than this one, and drops from the record what it does not know. */
    public Optional<Hold> upgrade() {
        String outdated = names(Registrations.Member::isOutdated);
        return outdated.isEmpty()
                ? Optional.empty()
                : hold(
                        Gate.UPGRADE,
                        ("An earlier release of Dateline runs in %s. Rows move forward once every instance has been "
                                        + "upgraded. A rollback is possible meanwhile.")
                                .formatted(outdated));
    }

    /** What a sampled read has found, if no verification has begun since. */
    public Optional<Hold> dispute() {
        return verification(state.map().stages(Stage::disputed));
    }

    /** Whether every write that an instance has begun is known to be in both stores, or on its way there. */
    public boolean accountsForEveryWrite() {
        return silence().or(this::journal).or(this::parked).isEmpty();
    }

    private Optional<Hold> discovery() {
        return shared.now() >= state.head().quietUntil()
                ? Optional.empty()
                : hold(
                        Gate.SETTLING,
                        "The record is new, and running instances have until %s to find it."
                                .formatted(Instant.ofEpochMilli(state.head().quietUntil())));
    }

    /** A step forward that could not settle would leave rows between two phases, for no gain. */
    private Optional<Hold> silence() {
        String silent = names(Registrations.Member::isSilent);
        return silent.isEmpty() ? Optional.empty() : hold(Gate.SETTLING, "The next step awaits %s.".formatted(silent));
    }

    private Optional<Hold> target() {
        String behind = names(member -> member.beat().prepared() < state.version());
        return behind.isEmpty()
                ? Optional.empty()
                : hold(Gate.TARGET, "The target has yet to be reached by %s.".formatted(behind));
    }

    private Optional<Hold> grace(List<Stage> stages) {
        long now = shared.now();
        long settled = stages.stream()
                .mapToLong(stage -> state.head().settledAt(stage.since()).orElse(now))
                .max()
                .orElse(0);
        long ends = settled + shared.settings().grace().toMillis();
        return now >= ends
                ? Optional.empty()
                : hold(
                        Gate.GRACE,
                        "Writes from before the last step may land until %s.".formatted(Instant.ofEpochMilli(ends)));
    }

    private Optional<Hold> copyJobs(ResolvedScope rows) {
        List<String> running = shared.copyJobs().list().stream()
                .filter(job -> job.overlaps(rows))
                .map(CopyJobs.Job::name)
                .toList();
        return running.isEmpty()
                ? Optional.empty()
                : hold(
                        Gate.COPY_JOBS,
                        "Copy jobs are running on these rows: %s. Let them end, or stop them."
                                .formatted(String.join(", ", running)));
    }

    private Optional<Hold> journal() {
        return depth().entries() == 0
                ? Optional.empty()
                : hold(
                        Gate.JOURNAL,
                        "The journal has %d writes to replay, which it does while the target is well. Mending a row needs every replica of both stores."
                                .formatted(depth().entries()));
    }

    private Optional<Hold> parked() {
        return depth().parked() == 0
                ? Optional.empty()
                : hold(
                        Gate.PARKED,
                        "The target refused %d writes, which are parked. Retry them once the cause is put right. Or discard them, which leaves the rows to repair."
                                .formatted(depth().parked()));
    }

    private boolean isProven(Stage stage) {
        return shared.aged(stage).proof() != null;
    }

    private Optional<Hold> verification(List<Stage> stages) {
        return stages.stream()
                .filter(stage -> !isProven(stage))
                .min(Comparator.comparing(Stage::verifiable))
                .map(stage -> new Hold(
                        Gate.VERIFICATION,
                        whyUnproven(stage)
                                + justVoided()
                                        .map(" The latest audit entry says: %s."::formatted)
                                        .orElse("")));
    }

    private Optional<String> justVoided() {
        return state.head().notes().stream()
                .reduce((earlier, later) -> later)
                .filter(note -> note.entry().action() == AuditEntry.Action.VOIDED)
                .map(RecordHead.Note::detail);
    }

    private String whyUnproven(Stage stage) {
        Stage.Proof aged = stage.proof();
        if (stage.wasTarget()) {
            return stage.advances()
                    ? "The target may lack rows that legacy has, as the audit log shows. Run a reverse sync, which then deletes nothing."
                    : "The target may have writes that legacy lacks, as rows that have been in TARGET do. In READ_TARGET, sync them back with reverse.";
        } else if (aged != null) {
            return "These rows were last verified at %s, and a verification counts for %s. Verify them again."
                    .formatted(
                            Instant.ofEpochMilli(aged.at()), shared.settings().verificationAge());
        } else if (stage.verified()) {
            return "These rows were verified, or their record rewritten, by an earlier release of Dateline. Verify them again.";
        } else if (stage.disputed()) {
            return "A sampled read found that the stores differ, as the audit log shows. Backfill or repair these rows, "
                    + "and verify them. If differences return, another program writes to legacy.";
        } else if (stage.phase().isAtLeast(Phase.HANDOVER)) {
            return "No clean verification shows that the target still has these rows. Verify them, and repair what differs.";
        }
        return "No clean verification shows that the target has these rows. %s them."
                .formatted(
                        stage.verifiable()
                                ? "Backfill and verify"
                                : "Move them to SHADOW_READ, then backfill and verify");
    }

    private JournalDepth depth() {
        if (journal == null) {
            journal = shared.tables().exist() ? shared.journal().certainDepth() : JournalDepth.EMPTY;
        }
        return journal;
    }

    private String names(Predicate<Registrations.Member> which) {
        return members.stream().filter(which).map(Gates::describe).collect(joining("; "));
    }

    private static String describe(Registrations.Member member) {
        String name = "instance " + member.id();
        if (member.isSilent()) {
            return name
                    + " (silent since %s: evict it if it is dead)"
                            .formatted(Instant.ofEpochMilli(member.beat().at()));
        }
        return member.beat().problem() == null
                ? name
                : name + " (" + member.beat().problem() + ")";
    }

    private static Optional<Hold> hold(Gate gate, String reason) {
        return Optional.of(new Hold(gate, reason));
    }
}
