package io.dateline.internal.control.gates;

import io.dateline.Phase;
import io.dateline.internal.catalog.AccessPathStatus;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.control.membership.Member;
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
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The gates, as they stand for one reading of the record. Each fact is read when it is first needed, and so after the
 * record: an instance that registers later than that is sure to read these routes, or newer ones.
 */
public final class Gates {
    private final SharedState shared;
    private final boolean binding;
    private final InstanceHolds instances;
    private final RouteRecord state;
    private @Nullable JournalDepth journal;

    private Gates(SharedState shared, RouteRecord read, List<Member> members, boolean binding) {
        this.shared = shared;
        this.binding = binding;
        this.instances = new InstanceHolds(shared, members);
        this.state = read.with(head -> head.settling(Math.min(instances.everywhere(), read.version()), shared.now()));
    }

    /** The gates for a decision. They need a quorum in every datacenter, since an instance may register in its own alone. */
    public static Gates of(SharedState shared, RouteRecord read) {
        shared.records().spread();
        return new Gates(shared, read, shared.members().listAll(), true);
    }

    /** The gates as far as they can be seen, for a status. */
    public static Gates view(SharedState shared, RouteRecord read) {
        return new Gates(shared, read, shared.members().list(), false);
    }

    /** Whether a forced move skips a hold. The others pass by themselves, or need a decision of their own. */
    public static boolean yieldsToForce(Hold hold) {
        return EnumSet.of(Gate.GRACE, Gate.COPY_JOBS, Gate.PARKED, Gate.VERIFICATION)
                .contains(hold.gate());
    }

    /** The record, settled as far as the instances allow. */
    public RouteRecord state() {
        return state;
    }

    public List<Member> members() {
        return instances.members();
    }

    /** What keeps rows that are on the move from their next step. */
    public Optional<Hold> beforeStep(Stage stage) {
        String group = stage.group();
        return beforeStepAlone(stage)
                .or(() -> group == null
                        ? Optional.empty()
                        : shared.plane().groups().hold(group, stage, binding));
    }

    /** Call when the move of these rows ends short of its goal, so that no other table of their group goes on without them. */
    void leaveGroup(Stage stage) {
        String group = stage.group();
        if (group != null) {
            shared.plane().groups().leave(group, shared);
        }
    }

    /** As {@link #beforeStep}, whatever the other tables of their move are doing. */
    Optional<Hold> beforeStepAlone(Stage stage) {
        Optional<Hold> hold = settling(List.of(stage), !stage.advances());
        if (stage.advances()) {
            hold = hold.or(this::discovery).or(instances::silent).or(instances::unfit);
        }
        if (stage.advances() && stage.phase() == Phase.LEGACY) {
            // An instance that has only just found the control tables may have stored one since the move was made.
            hold = hold.or(
                    () -> shared.unroutable().against(state.map()).map(reason -> new Hold(Gate.UNROUTABLE, reason)));
        }
        if (stage.atGate() && !stage.forced()) {
            hold = hold.or(() -> verification(List.of(stage)));
        }
        if (!stage.advances() || !stage.next().isAtLeast(Phase.HANDOVER)) {
            return hold;
        }
        // The journal is looked at before HANDOVER, to keep that short, and again before each later step.
        return hold.or(() -> stage.awaitsPreparation() ? instances.unprepared(state.version()) : Optional.empty())
                .or(this::accessPaths)
                .or(this::journal)
                .or(() -> stage.forced() ? Optional.empty() : parked());
    }

    /** What keeps a comparison of these rows from proving anything, in the order in which it must be cleared. */
    public List<Hold> beforeVerifying(ResolvedScope rows, List<Stage> stages) {
        return Stream.of(settling(stages).or(instances::silent), grace(stages), copyJobs(rows), journal(), parked())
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
        return settling(stages, false);
    }

    /** Takes whether the rows are going back, which need not wait for a silent instance until it has been passed. */
    public Optional<Hold> settling(List<Stage> stages, boolean goingBack) {
        long awaited = stages.stream().mapToLong(Stage::awaitedVersion).max().orElse(0);
        if (awaited <= state.head().settledVersion()) {
            return Optional.empty();
        }
        return members().isEmpty()
                ? hold(Gate.SETTLING, "No instance is running to take the step.")
                : instances.behind(awaited, goingBack);
    }

    /** What keeps rows from any move forward until an operator has changed an instance. */
    public Optional<Hold> unfitInstances() {
        return instances.unfit();
    }

    public Optional<Hold> silence() {
        return instances.silent();
    }

    /** What keeps the target from answering through the table's indexes and views. It never waits for the target. */
    public Optional<Hold> accessPaths() {
        TargetCatalog target = shared.catalogs().target();
        AccessPathStatus status = target.loaded().isEmpty() ? AccessPathStatus.READY : target.pathStatus();
        if (!status.unsupported().isEmpty()) {
            return hold(Gate.UNSUPPORTED, String.join(" ", shared.unsupported()));
        }
        return status.building().isEmpty()
                ? Optional.empty()
                : hold(
                        Gate.BUILDING,
                        "The target is still building %s. That needs every node.".formatted(status.building()));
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

    public Optional<Hold> journal() {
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

    private static Optional<Hold> hold(Gate gate, String reason) {
        return Optional.of(new Hold(gate, reason));
    }
}
