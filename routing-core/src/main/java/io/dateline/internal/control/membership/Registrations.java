package io.dateline.internal.control.membership;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.store.Replicas;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The instances that serve one table, and how far each has come. A row is written only when it changes, and the
 * {@link Membership} says whether its instance is alive. Registration and progress are separate cells, so that a late
 * report does not make an instance that was removed a member again. Methods block.
 */
public final class Registrations {
    private static final String LIST = "instances";
    private static final Duration LIFE = Duration.ofDays(7);

    private final Membership membership;
    private final Replicas replicas;
    private final Clock clock;
    private final ControlList own;
    private final List<ControlList> lists;
    private final ControlList figures;

    /** Takes the owners of the lists that have this table's instances, beginning with the one that this release joins. */
    public Registrations(ControlTables tables, List<String> owners, Membership membership, Clock clock) {
        this.membership = membership;
        this.replicas = tables.store().replicas();
        this.clock = clock;
        this.lists = owners.stream().map(owner -> tables.list(owner, LIST)).toList();
        this.own = lists.get(0);
        this.figures = tables.list(owners.get(0), "figures");
    }

    public void register(String id, boolean fixed, boolean stays) {
        LeaseTerms terms = membership.terms();
        own.put(
                id,
                "body",
                new Member.Registration("", fixed, terms.silence(), clock.millis(), terms, stays),
                Duration.ZERO);
    }

    public void report(String id, Member.Progress progress) {
        own.put(id, "beat", progress, LIFE);
    }

    public void report(String id, InstanceFigures latest) {
        figures.put(id, "body", latest, LIFE);
    }

    public void remove(Member member) {
        lists.forEach(list -> list.delete(member.id(), member.written()));
        figures.delete(member.id());
    }

    /** Removes a registration that this process wrote. */
    public void remove(String id) {
        own.delete(id);
        figures.delete(id);
    }

    /** May miss an instance that has registered in another datacenter alone. */
    public List<Member> list() {
        return read(UnaryOperator.identity());
    }

    /** Misses none, and needs a quorum in every datacenter. */
    public List<Member> listAll() {
        return read(list -> list.at(replicas.inEveryDatacenter()));
    }

    /** What these instances, other than this one, last reported. */
    public List<InstanceFigures> figuresOf(List<Member> members) {
        Map<String, InstanceFigures> reported = figures.bodies(InstanceFigures.class);
        return members.stream()
                .filter(member -> !member.id().equals(membership.id()))
                .flatMap(member -> Stream.ofNullable(reported.get(member.id())))
                .toList();
    }

    private List<Member> read(UnaryOperator<ControlList> level) {
        return lists.stream()
                .flatMap(
                        list -> level
                                .apply(list)
                                .select("body, beat, writetime(body) AS registered, writetime(beat) AS reported")
                                .stream())
                .filter(row -> !row.isNull("body"))
                .map(this::member)
                .toList();
    }

    private Member member(Row row) {
        String id = ControlList.idOf(row);
        Member.Registration registration = own.parse(row.getString("body"), Member.Registration.class);
        Member.Progress progress = row.isNull("beat")
                ? new Member.Progress(0, 0, Long.MIN_VALUE, null, null, registration.at())
                : own.parse(row.getString("beat"), Member.Progress.class);
        long written = Math.max(row.getLong("registered"), row.getLong("reported"));
        if (registration.terms() == null) {
            boolean silent = clock.millis() - progress.at() > registration.silence();
            return new Member(id, registration, progress, silent, progress.at(), 0, written);
        } else if (id.equals(membership.id())) {
            return new Member(id, registration, progress, false, clock.millis(), membership.skew(), written);
        }
        Optional<Heartbeat> beat = membership.peers().heartbeat(id);
        return new Member(
                id,
                registration,
                progress,
                membership.peers().isSilent(id),
                beat.map(Heartbeat::at).orElse(progress.at()),
                beat.map(Heartbeat::skew).orElse(0L),
                written);
    }
}
