package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.History.DAMAGED;
import static io.dateline.benchmarks.drill.History.NULL;
import static io.dateline.benchmarks.drill.History.Table.PERMIT;
import static org.springframework.data.cassandra.core.query.Criteria.where;
import static org.springframework.data.cassandra.core.query.Query.query;

import io.dateline.Split;
import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.spring.DateRouted;
import io.dateline.spring.RoutedRepository;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.InsertOptions;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;

/** Whole rows with TTLs, which are also found through an index. */
record Permits(Repository repository, CassandraTemplate template, Calls calls, int accounts) implements Traffic {
    static final String SCHEMA =
            "CREATE TABLE permit (account int, at timestamp, serial bigint, holder int, PRIMARY KEY (account, at))";
    static final String INDEX = "CREATE INDEX by_holder ON permit (holder)";

    /** In seconds. Most run out during the migration, in every phase of it. */
    private static final List<Integer> TTLS = List.of(0, 3, 10, 15, 20, 30, 45, 90, 3600);

    @Table("permit")
    record Permit(
            @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED)
            int account,

            @PrimaryKeyColumn Instant at,
            @Nullable Long serial,
            @Nullable Integer holder) {}

    @DateRouted(time = "at", account = "account", split = Split.MONTH)
    interface Repository extends RoutedRepository<Permit, MapId> {
        List<Permit> findByAccount(int account);

        List<Permit> findByHolder(int holder);
    }

    @Override
    public boolean fill(SplittableRandom random, int account) {
        int ttl = TTLS.get(account % TTLS.size());
        List<Edit> edits = IntStream.range(0, PERMIT.rowsPerAccount)
                .mapToObj(slot -> put(PERMIT.row(account, slot), ttl))
                .toList();
        return calls.write(
                edits,
                () -> repository.saveAll(edits.stream().map(Permits::entity).toList(), Duration.ofSeconds(ttl)));
    }

    @Override
    public void write(SplittableRandom random, int account) {
        int row = PERMIT.row(account, random.nextInt(PERMIT.rowsPerAccount));
        Edit edit = put(row, TTLS.get(random.nextInt(TTLS.size())));
        Duration ttl = Duration.ofSeconds(edit.ttl());
        switch (random.nextInt(5)) {
            case 0, 1 -> calls.write(edit, () -> repository.save(entity(edit), ttl));
            case 2, 3 ->
                calls.write(
                        edit,
                        () -> template.insert(
                                entity(edit), InsertOptions.builder().ttl(ttl).build()));
            default -> calls.write(Edit.delete(PERMIT, row, row + 1), () -> repository.delete(entity(edit)));
        }
    }

    @Override
    public Answer read(SplittableRandom random, int account) {
        return random.nextInt(4) > 0 ? readAll(account) : heldBy(random.nextInt(History.HOLDERS));
    }

    @Override
    public Answer readAll(int account) {
        return new Answer(
                PERMIT,
                PERMIT.row(account, 0),
                PERMIT.row(account + 1, 0),
                repository.findByAccount(account).stream().map(Permits::row).toList());
    }

    /** An index gives its rows in no order. */
    Answer heldBy(int holder) {
        List<Permit> found = holder % 2 == 0
                ? repository.findByHolder(holder)
                : template.select(query(where("holder").is(holder)), Permit.class);
        return new Answer(
                PERMIT,
                0,
                PERMIT.row(accounts, 0),
                holder,
                found.stream()
                        .map(Permits::row)
                        .sorted(Comparator.comparingInt(Row::number))
                        .toList());
    }

    private Edit put(int row, int ttl) {
        return Edit.put(PERMIT, row, 1, 0, calls.newValue()).expiringIn(ttl);
    }

    private static Permit entity(Edit edit) {
        return new Permit(
                PERMIT.account(edit.from()),
                Traffic.timeOf(PERMIT, edit.from()),
                edit.value(),
                History.holderOf(edit.value()));
    }

    private static Row row(Permit permit) {
        Long serial = permit.serial();
        boolean whole = Objects.equals(permit.holder(), serial == null ? null : History.holderOf(serial));
        return new Row(
                Traffic.rowOf(PERMIT, permit.account(), permit.at()),
                List.of(whole ? Objects.requireNonNullElse(serial, NULL) : DAMAGED));
    }
}
