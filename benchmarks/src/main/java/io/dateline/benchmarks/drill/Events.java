package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.History.DAMAGED;
import static io.dateline.benchmarks.drill.History.NULL;
import static io.dateline.benchmarks.drill.History.Table.EVENT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.springframework.data.cassandra.core.query.Criteria.where;
import static org.springframework.data.cassandra.core.query.Query.query;

import io.dateline.Condition;
import io.dateline.Split;
import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.spring.CompressedJson;
import io.dateline.spring.DateRouted;
import io.dateline.spring.RoutedRepository;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.BasicMapId;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.core.query.Columns;
import org.springframework.data.cassandra.core.query.Query;
import org.springframework.data.cassandra.core.query.Update;
import org.springframework.data.domain.Limit;

/** The large table: bulk saves, updates, deletes of every width, and a column that is added on the way. */
final class Events implements Traffic {
    static final String SCHEMA =
            "CREATE TABLE event (account int, at timestamp, speed bigint, fuel bigint, note text, PRIMARY KEY (account, at))";

    private static final int SLOTS = EVENT.rowsPerAccount;
    private static final int MAPPED = 0b111;
    private static final int ADDED = 0b1000;

    /** Under protocol v4, the driver decodes a prepared SELECT * by the columns that the table had when it was prepared. */
    private static final Columns COLUMNS = Columns.from("account", "at", "speed", "fuel", "note");

    private final Repository repository;
    private final CassandraTemplate template;
    private final Calls calls;
    private volatile boolean hasAddedColumn;

    @Table("event")
    record Event(
            @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED)
            int account,

            @PrimaryKeyColumn Instant at,
            @Nullable Long speed,
            @Nullable Long fuel,
            @CompressedJson(versioned = false) @Nullable String note) {}

    @DateRouted(time = "at", account = "account", split = Split.MONTH, buckets = 3)
    interface Repository extends RoutedRepository<Event, MapId> {
        List<Event> findByAccountAndAtGreaterThanEqualAndAtLessThan(int account, Instant from, Instant to);

        List<Event> findByAccountAndAtLessThanOrderByAtDesc(int account, Instant before, Limit limit);
    }

    Events(Repository repository, CassandraTemplate template, Calls calls) {
        this.repository = repository;
        this.template = template;
        this.calls = calls;
    }

    /** Changes the schema through the routed session. It may be repeated. */
    void addColumn() {
        try {
            template.getCqlOperations().execute("ALTER TABLE event ADD extra bigint");
        } catch (RuntimeException e) {
            if (!e.toString().matches("(?s).*(conflicts with an existing column|already exists).*")) {
                throw e;
            }
        }
    }

    void useAddedColumn() {
        hasAddedColumn = true;
    }

    @Override
    public boolean fill(SplittableRandom random, int account) {
        return saveAll(IntStream.range(0, SLOTS)
                .mapToObj(slot -> save(EVENT.row(account, slot), MAPPED))
                .toList());
    }

    /** Saves about three quarters of the rows of each account in one call. */
    void writeMany(SplittableRandom random, IntStream accounts) {
        saveAll(accounts.flatMap(account -> IntStream.range(EVENT.row(account, 0), EVENT.row(account, SLOTS)))
                .filter(row -> random.nextInt(4) > 0)
                .mapToObj(row -> save(row, random.nextInt(1, MAPPED + 1)))
                .toList());
    }

    @Override
    public void write(SplittableRandom random, int account) {
        int slot = random.nextInt(SLOTS);
        int row = EVENT.row(account, slot);
        int columns = random.nextInt(1, MAPPED + 1);
        int dice = random.nextInt(1000);
        if (dice < 150) {
            Edit edit = save(row, columns);
            calls.write(edit, () -> repository.save(entity(edit)));
        } else if (dice < 300) {
            Edit edit = Edit.put(EVENT, row, columns, 0, calls.newValue());
            calls.write(edit, () -> template.insert(entity(edit)));
        } else if (dice < 700) {
            int changed = hasAddedColumn && random.nextBoolean() ? ADDED | (columns & 1) : columns;
            int cleared = random.nextInt(3) == 0 ? changed : 0;
            update(Edit.put(EVENT, row, changed & ~cleared, cleared, calls.newValue()));
        } else if (dice < 750) {
            Edit insert = Edit.put(EVENT, row, columns, 0, calls.newValue());
            int other = EVENT.row(account, (slot + random.nextInt(1, SLOTS)) % SLOTS);
            Edit delete = Edit.delete(EVENT, other, other + 1);
            calls.write(
                    List.of(insert, delete),
                    () -> template.batchOps()
                            .insert(entity(insert))
                            .delete(entity(delete))
                            .execute());
        } else if (dice < 950) {
            calls.write(Edit.delete(EVENT, row, row + 1), () -> repository.deleteById(id(row)));
        } else if (dice < 999) {
            int end = Math.min(SLOTS, slot + random.nextInt(2, dice < 995 ? 8 : 80));
            calls.write(
                    Edit.delete(EVENT, row, EVENT.row(account, end)),
                    () -> repository.deleteWhere(
                            Condition.eq("account", account),
                            Condition.ge("at", timeOfSlot(slot)),
                            Condition.lt("at", timeOfSlot(end))));
        } else {
            calls.write(
                    Edit.delete(EVENT, EVENT.row(account, 0), EVENT.row(account, SLOTS)),
                    () -> template.delete(query(where("account").is(account)), Event.class));
        }
    }

    @Override
    public Answer read(SplittableRandom random, int account) {
        int slot = random.nextInt(SLOTS);
        int row = EVENT.row(account, slot);
        int end = Math.min(SLOTS, slot + random.nextInt(2, 80));
        return switch (random.nextInt(5)) {
            case 0 -> answer(row, row + 1, repository.findById(id(row)).stream().toList());
            case 1 -> answer(row, row + 1, template.select(byKey(row).columns(COLUMNS), Event.class));
            case 2 ->
                answer(
                        row,
                        EVENT.row(account, end),
                        repository.findByAccountAndAtGreaterThanEqualAndAtLessThan(
                                account, timeOfSlot(slot), timeOfSlot(end)));
            case 3 -> newest(account, end, random.nextInt(1, 30));
            default -> select(account, slot, end);
        };
    }

    @Override
    public Answer readAll(int account) {
        return select(account, 0, SLOTS);
    }

    private Edit save(int row, int columns) {
        return Edit.put(EVENT, row, columns, MAPPED & ~columns, calls.newValue());
    }

    private boolean saveAll(List<Edit> edits) {
        List<Event> entities = edits.stream().map(Events::entity).toList();
        return calls.write(edits, () -> repository.saveAll(entities));
    }

    private void update(Edit edit) {
        List<String> names = List.of("speed", "fuel", "note", "extra");
        Update update = Update.of(IntStream.range(0, EVENT.columns)
                .filter(column -> edit.sets(column) || edit.clears(column))
                .mapToObj(column -> Update.update(names.get(column), column == 2 ? note(edit) : number(edit, column)))
                .flatMap(one -> one.getUpdateOperations().stream())
                .toList());
        calls.write(edit, () -> template.update(byKey(edit.from()), update, Event.class));
    }

    /** An answer that reaches its limit says nothing of the rows before its last. */
    private Answer newest(int account, int before, int limit) {
        List<Event> found = new ArrayList<>(
                repository.findByAccountAndAtLessThanOrderByAtDesc(account, timeOfSlot(before), Limit.of(limit)));
        Collections.reverse(found);
        int from =
                found.size() < limit ? EVENT.row(account, 0) : row(found.get(0)).number();
        return answer(from, EVENT.row(account, before), found);
    }

    /** The entity does not have the added column, so this reads with CQL. */
    private Answer select(int account, int from, int to) {
        boolean added = hasAddedColumn;
        List<Row> rows = template.getCqlOperations()
                .query(
                        "SELECT account, at, speed, fuel, note%s FROM event WHERE account = ? AND at >= ? AND at < ?"
                                .formatted(added ? ", extra" : ""),
                        (found, index) -> {
                            List<Long> cells = new ArrayList<>(
                                    List.of(found.getLong(2), found.getLong(3), valueOf(found.getString(4))));
                            if (added) {
                                cells.add(found.getLong(5));
                            }
                            return new Row(
                                    Traffic.rowOf(EVENT, found.getInt(0), requireNonNull(found.getInstant(1))), cells);
                        },
                        account,
                        timeOfSlot(from),
                        timeOfSlot(to));
        return new Answer(EVENT, EVENT.row(account, from), EVENT.row(account, to), rows);
    }

    private static Answer answer(int from, int to, List<Event> found) {
        return new Answer(EVENT, from, to, found.stream().map(Events::row).toList());
    }

    private static Row row(Event event) {
        return new Row(
                Traffic.rowOf(EVENT, event.account(), event.at()),
                List.of(
                        requireNonNullElse(event.speed(), NULL),
                        requireNonNullElse(event.fuel(), NULL),
                        valueOf(event.note())));
    }

    private static Event entity(Edit edit) {
        return new Event(
                EVENT.account(edit.from()),
                Traffic.timeOf(EVENT, edit.from()),
                number(edit, 0),
                number(edit, 1),
                note(edit));
    }

    private static MapId id(int row) {
        return BasicMapId.id("account", EVENT.account(row)).with("at", Traffic.timeOf(EVENT, row));
    }

    private static Query byKey(int row) {
        return query(where("account").is(EVENT.account(row)), where("at").is(Traffic.timeOf(EVENT, row)));
    }

    private static Instant timeOfSlot(int slot) {
        return Traffic.timeOfSlot(EVENT, slot);
    }

    private static @Nullable Long number(Edit edit, int column) {
        return edit.sets(column) ? edit.value() : null;
    }

    private static @Nullable String note(Edit edit) {
        return edit.sets(2) ? note(edit.value()) : null;
    }

    /** Some are long enough to be compressed. */
    private static String note(long value) {
        return "[" + value + ",0".repeat(value % 32 == 0 ? 300 : 1) + "]";
    }

    private static long valueOf(@Nullable String note) {
        if (note == null) {
            return NULL;
        }
        long value = Long.parseLong(note, 1, note.indexOf(','), 10);
        return note.equals(note(value)) ? value : DAMAGED;
    }
}
