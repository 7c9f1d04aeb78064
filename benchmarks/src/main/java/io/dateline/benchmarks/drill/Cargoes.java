package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.History.DAMAGED;
import static io.dateline.benchmarks.drill.History.NULL;
import static io.dateline.benchmarks.drill.History.PRESENT;
import static io.dateline.benchmarks.drill.History.Table.CARGO;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.springframework.data.cassandra.core.query.Criteria.where;
import static org.springframework.data.cassandra.core.query.Query.query;

import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.spring.DateRouted;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.core.query.Update;
import org.springframework.data.cassandra.repository.MapIdCassandraRepository;

/**
 * Collections that are not frozen, written whole and element by element. The history has three columns for each: the keys
 * of the map, the elements of the set, and the remainders by three of the list's elements, no two of which are equal.
 */
record Cargoes(Repository repository, CassandraTemplate template, Calls calls) implements Traffic {
    static final String SCHEMA = "CREATE TABLE cargo (account int, at timestamp, weights map<int, bigint>, "
            + "seals set<int>, stops list<bigint>, PRIMARY KEY (account, at))";

    private static final int EACH = 3;
    private static final int WEIGHTS = 0;
    private static final int SEALS = EACH;
    private static final int STOPS = 2 * EACH;

    @Table("cargo")
    record Cargo(
            @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED)
            int account,

            @PrimaryKeyColumn Instant at,
            @Nullable Map<Integer, Long> weights,
            @Nullable Set<Integer> seals,
            @Nullable List<Long> stops) {}

    @DateRouted(time = "at", account = "account", buckets = 2)
    interface Repository extends MapIdCassandraRepository<Cargo> {
        List<Cargo> findByAccount(int account);
    }

    @Override
    public boolean fill(SplittableRandom random, int account) {
        List<Edit> edits = IntStream.range(0, CARGO.rowsPerAccount)
                .mapToObj(slot -> whole(random, CARGO.row(account, slot)))
                .toList();
        return calls.write(
                edits,
                () -> repository.saveAll(edits.stream().map(Cargoes::entity).toList()));
    }

    @Override
    public void write(SplittableRandom random, int account) {
        int row = CARGO.row(account, random.nextInt(CARGO.rowsPerAccount));
        int element = random.nextInt(EACH);
        long value = calls.newValue();
        switch (random.nextInt(9)) {
            case 0, 1 -> {
                Edit edit = whole(random, row);
                calls.write(edit, () -> repository.save(entity(edit)));
            }
            case 2 -> {
                Edit edit = Edit.delete(CARGO, row, row + 1);
                calls.write(edit, () -> repository.delete(entity(edit)));
            }
            case 3, 4 ->
                assign(
                        Edit.put(CARGO, row, 1 << (WEIGHTS + element), 0, value),
                        "weights = weights + ?",
                        Map.of(element, value));
            case 5 ->
                assign(
                        Edit.put(CARGO, row, 0, 1 << (WEIGHTS + element), value),
                        "weights = weights - ?",
                        Set.of(element));
            case 6 ->
                update(
                        Edit.put(CARGO, row, 1 << (SEALS + element), 0, value),
                        Update.empty().addTo("seals").appendAll(Set.of(element)));
            case 7 ->
                update(
                        Edit.put(CARGO, row, 0, 1 << (SEALS + element), value),
                        Update.empty().remove("seals", element));
            default ->
                assign(
                        Edit.put(CARGO, row, 1 << (STOPS + element), 0, value),
                        "stops = stops + ?",
                        List.of(value * EACH + element));
        }
    }

    @Override
    public Answer readAll(int account) {
        return new Answer(
                CARGO,
                CARGO.row(account, 0),
                CARGO.row(account + 1, 0),
                repository.findByAccount(account).stream().map(Cargoes::row).toList());
    }

    private Edit whole(SplittableRandom random, int row) {
        int set = random.nextInt(1, CARGO.everyColumn() + 1);
        return Edit.put(CARGO, row, set, CARGO.everyColumn() & ~set, calls.newValue());
    }

    private void update(Edit edit, Update update) {
        Cargo key = entity(edit);
        calls.write(
                edit,
                () -> template.update(
                        query(where("account").is(key.account()), where("at").is(key.at())), update, Cargo.class));
    }

    private void assign(Edit edit, String assignment, Object operand) {
        Cargo key = entity(edit);
        calls.write(
                edit,
                () -> template.getCqlOperations()
                        .execute(
                                "UPDATE cargo SET " + assignment + " WHERE account = ? AND at = ?",
                                operand,
                                key.account(),
                                key.at()));
    }

    private static Cargo entity(Edit edit) {
        return new Cargo(
                CARGO.account(edit.from()),
                Traffic.timeOf(CARGO, edit.from()),
                elements(edit, WEIGHTS).collect(toMap(element -> element, element -> edit.value())),
                elements(edit, SEALS).collect(toSet()),
                elements(edit, STOPS)
                        .map(element -> edit.value() * EACH + element)
                        .toList());
    }

    private static Stream<Integer> elements(Edit edit, int collection) {
        return IntStream.range(0, EACH)
                .filter(element -> edit.sets(collection + element))
                .boxed();
    }

    private static Row row(Cargo cargo) {
        List<Long> cells = new ArrayList<>(Collections.nCopies(CARGO.columns, NULL));
        requireNonNullElse(cargo.weights(), Map.<Integer, Long>of())
                .forEach((key, weight) -> cells.set(WEIGHTS + key, weight));
        requireNonNullElse(cargo.seals(), Set.<Integer>of()).forEach(seal -> cells.set(SEALS + seal, PRESENT));
        List<Long> stops = requireNonNullElse(cargo.stops(), List.of());
        for (long stop : stops) {
            int column = STOPS + (int) (stop % EACH);
            boolean doubled = Collections.frequency(stops, stop) > 1 || cells.get(column) == DAMAGED;
            cells.set(column, doubled ? DAMAGED : PRESENT);
        }
        return new Row(Traffic.rowOf(CARGO, cargo.account(), cargo.at()), cells);
    }
}
