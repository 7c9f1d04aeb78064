package io.dateline.oracle;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.uuid.Uuids;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.model.TableConfig;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** A table with a random key, layout and routes, and the few values that its columns take, so that writes collide. */
final class RandomTable {
    static final Instant START = Instant.parse("2023-12-28T00:00:00Z");

    record Column(String name, String type, List<?> values, boolean descending) {
        String cql() {
            return '"' + name + '"';
        }
    }

    final List<Column> partitionKey = new ArrayList<>();
    final List<Column> clusteringKey = new ArrayList<>();
    final List<Column> cells = new ArrayList<>();
    final ZoneId zone;
    final Duration span;
    final TableConfig spec;

    private final Dice dice;
    private final Column time;
    private final Map<Object, Instant> instants = new LinkedHashMap<>();
    private final Map<Object, Route> accountRoutes = new HashMap<>();
    private final Route route;
    private TimeUnit unit;

    RandomTable(Dice dice) {
        this.dice = dice;
        zone = ZoneId.of(dice.of("UTC", "Europe/Berlin", "Asia/Kolkata", "America/Los_Angeles"));
        boolean timed = dice.chance(0.85);
        Split split = timed ? dice.of(Split.values()) : Split.NONE;
        span = Duration.ofDays(split == Split.DAY ? 4 : split == Split.WEEK ? 20 : 70);
        time = timed ? timeColumn() : null;

        partitionKey.add(keyColumn("account", dice.of("bigint", "text", "uuid", "int"), dice.of(3, 3, 12)));
        if (dice.chance(0.3)) {
            partitionKey.add(dice.below(2), keyColumn("vehicle", "text", 2));
        }
        for (int i = dice.below(3); i > 0; i--) {
            String type = dice.of(
                    "int", "text", "uuid", "timeuuid", "blob", "decimal", "double", "varint", "inet", "smallint");
            clusteringKey.add(keyColumn("seq" + i, type, 4));
        }
        if (timed && dice.chance(0.15)) {
            partitionKey.add(time);
        } else if (timed) {
            clusteringKey.add(dice.chance(0.6) ? 0 : dice.below(clusteringKey.size() + 1), time);
        }
        addCells();

        Layout target = Layout.of(split).withBuckets(dice.of(1, 2, 5));
        if (split != Split.NONE && clusteringKey.contains(time) && dice.chance(0.25)) {
            target = target.withSlot(split == Split.DAY ? Layout.Slot.HOUR : Layout.Slot.DAY)
                    .withBuckets(dice.of(1, 2));
        }
        TableSpec.Builder builder =
                TableSpec.builder("t").zone(zone).target(target).ahead(span).compressed("doc");
        if (timed) {
            builder.time(time.name());
            builder.legacy(dice.chance(0.2) ? Layout.of(Split.MONTH).withPattern("old_{M}_{yyyy}") : Layout.PLAIN);
        }
        if (unit != null) {
            builder.timeUnit(unit);
        }
        route = route();
        builder.route(route);
        if (dice.chance(0.8)) {
            builder.account("account");
            for (Object account : dice.some(column("account").values(), 3)) {
                builder.route(account.toString(), accountRoutes.computeIfAbsent(account, absent -> route()));
            }
        }
        spec = TableConfig.of(builder.build());
    }

    List<Column> key() {
        return Stream.concat(partitionKey.stream(), clusteringKey.stream()).toList();
    }

    List<Column> columns() {
        return Stream.concat(key().stream(), cells.stream()).toList();
    }

    Column column(String name) {
        return columns().stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    Optional<Column> time() {
        return Optional.ofNullable(time);
    }

    Instant instantOf(Object timeValue) {
        return instants.get(timeValue);
    }

    Phase phaseOf(Map<String, Object> row) {
        Route own = accountRoutes.getOrDefault(row.get("account"), route);
        return time != null && instantOf(row.get(time.name())).isBefore(own.cutover()) ? Phase.LEGACY : own.phase();
    }

    String createTable(String name) {
        Function<List<Column>, String> names =
                columns -> columns.stream().map(Column::cql).collect(joining(", "));
        return "CREATE TABLE %s (%s, PRIMARY KEY ((%s)%s))%s"
                .formatted(
                        name,
                        columns().stream()
                                .map(column -> column.cql() + " " + column.type())
                                .collect(joining(", ")),
                        names.apply(partitionKey),
                        clusteringKey.isEmpty() ? "" : ", " + names.apply(clusteringKey),
                        clusteringKey.isEmpty()
                                ? ""
                                : clusteringKey.stream()
                                        .map(column -> column.cql() + (column.descending() ? " DESC" : " ASC"))
                                        .collect(joining(", ", " WITH CLUSTERING ORDER BY (", ")")));
    }

    private Route route() {
        Phase phase = dice.chance(0.3) ? Phase.TARGET : dice.of(Phase.values());
        return time == null
                ? Route.of(phase)
                : Route.of(phase, dice.chance(0.5) ? dice.among(List.copyOf(instants.values())) : anyInstant());
    }

    /** Often a boundary of the calendar, or a millisecond before one. */
    private Instant anyInstant() {
        Instant instant = START.plusMillis(Math.floorMod(dice.anyLong(), span.toMillis()));
        LocalDate day = LocalDate.ofInstant(instant, zone);
        LocalDate first = span.toDays() > 30 && day.getYear() == 2024 ? day.withDayOfMonth(1) : day;
        return dice.chance(0.5) ? instant : first.atStartOfDay(zone).toInstant().minusMillis(dice.below(2));
    }

    private Column timeColumn() {
        String type = dice.of("timestamp", "timestamp", "date", "timeuuid", "bigint");
        unit = type.equals("bigint") ? dice.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS) : null;
        for (int i = 0; i < 16; i++) {
            Instant instant = anyInstant();
            LocalDate day = LocalDate.ofInstant(instant, zone);
            switch (type) {
                case "timestamp" -> instants.put(instant, instant);
                case "date" -> instants.put(day, day.atStartOfDay(zone).toInstant());
                case "timeuuid" -> instants.put(timeuuid(instant), instant);
                default -> {
                    long value = unit.convert(instant.toEpochMilli() * 1000 + dice.below(1000), TimeUnit.MICROSECONDS);
                    instants.put(value, Instant.ofEpochMilli(unit.toMillis(value)));
                }
            }
        }
        return new Column("createDate", type, List.copyOf(instants.keySet()), dice.chance(0.5));
    }

    private UUID timeuuid(Instant instant) {
        UUID bound = dice.chance(0.5) ? Uuids.startOf(instant.toEpochMilli()) : Uuids.endOf(instant.toEpochMilli());
        return new UUID(bound.getMostSignificantBits(), dice.anyLong() >>> 2 | Long.MIN_VALUE);
    }

    private Column keyColumn(String name, String type, int values) {
        return new Column(
                name,
                type,
                Stream.generate(() -> value(type)).distinct().limit(values).toList(),
                dice.chance(0.5));
    }

    /** Values whose order in CQL differs from their order in Java, where the type has any. */
    private Object value(String type) {
        return switch (type) {
            case "int" -> dice.below(2000) - 1000;
            case "smallint" -> (short) (dice.below(2000) - 1000);
            case "bigint" -> dice.anyLong();
            case "varint" ->
                BigInteger.valueOf(dice.anyLong()).shiftRight(dice.below(60)).pow(3);
            case "decimal" -> BigDecimal.valueOf(dice.below(200) * 10L - 995, dice.below(3));
            case "double" -> dice.of(-0.0, 0.0, -1.5, 2.5, Double.NaN, Double.NEGATIVE_INFINITY);
            case "text" -> dice.of("a", "B", "\uFF5E", "\uD83D\uDE00", "é", "o'k") + dice.of("", "0", "z");
            case "blob" ->
                ByteBuffer.wrap(BigInteger.valueOf(dice.below(600) - 300).toByteArray());
            case "timeuuid" -> timeuuid(START.plusSeconds(dice.below(2) * 500L));
            case "uuid" ->
                dice.chance(0.3)
                        ? value("timeuuid")
                        : new UUID(dice.of(0x4000L, 0x4000L | Long.MIN_VALUE), dice.anyLong());
            case "inet" -> address(dice.of(4, 16));
            default -> throw new IllegalArgumentException(type);
        };
    }

    private InetAddress address(int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) dice.below(250));
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException e) {
            throw new AssertionError(e);
        }
    }

    private void addCells() {
        cells.add(new Column("n", "int", List.of(-8, 0, 1, 2, 7, 2_000_000_000), false));
        cells.add(new Column("speed", "double", List.of(-2.5, 0.25, 40.0, 1024.5), false));
        cells.add(new Column("label", "text", List.of("", "fog", "rain", "sun"), false));
        cells.add(new Column(
                "doc",
                "text",
                List.of("{}", "{\"a\":\"" + "é".repeat(300) + "\"}", "[" + "1,".repeat(200) + "1]"),
                false));
        cells.add(new Column("tags", "list<text>", List.of(List.of(), List.of("x"), List.of("y", "x", "y")), false));
        cells.add(new Column("codes", "set<int>", List.of(Set.of(), new LinkedHashSet<>(List.of(3, -1, 2))), false));
        cells.add(new Column("parts", "frozen<map<text, int>>", List.of(Map.of(), Map.of("k", 1)), false));
    }
}
