package io.dateline.oracle;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.internal.model.Lists;
import io.dateline.internal.write.Timestamps;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Draws one statement for a {@link CqlTable}. Some are invalid, and none is one that cannot be routed. */
final class RandomCql {
    static final Instant CUTOVER = Instant.parse("2024-02-01T00:00:00Z");
    static final Object UNSET = new Object();

    private static final List<Instant> TIMES = Stream.of(
                    "2024-01-20T08:00:00Z", "2024-02-01T00:00:00Z", "2024-02-05T10:30:00.250Z", "2024-03-02T00:00:00Z")
            .map(Instant::parse)
            .toList();
    private static final List<String> TEXTS = List.of("a", "it's", "", "\u00fc \"q\"\n", "b");
    private static final List<String> SCALARS = List.of("n", "d", "price", "doc", "\"Name\"", "id", "day");
    private static final List<String> CELLS =
            Lists.concat(SCALARS, List.of("tags", "items", "attrs", "place", "spot", "stops"));

    /** Each marker's value for a session, since a UDT belongs to a keyspace. */
    final List<Function<CqlSession, Object>> values = new ArrayList<>();

    boolean conditional;

    /** Whether the rows of a read come in an order that CQL defines. */
    boolean ordered = true;

    /** Whether it is not in a batch. One store cannot undo its share of a batch in which the other finds a list too short. */
    boolean alone;

    private final CqlTable table;
    private final Dice dice;
    private final boolean prepared;
    private final boolean named;
    private final Map<String, Value> fixedKey = new HashMap<>();

    private record Value(String literal, String json, Function<CqlSession, Object> object) {
        Value(String literal, String json, Object object) {
            this(literal, json, session -> object);
        }
    }

    RandomCql(CqlTable table, Dice dice, boolean prepared, boolean named) {
        this.table = table;
        this.dice = dice;
        this.prepared = prepared;
        this.named = named;
    }

    /** Keeps this statement, and any other that is given the same map, to one row. */
    RandomCql onRowOf(RandomCql other) {
        table.primaryKey().forEach(column -> fixedKey.put(column, other.fixedKey.computeIfAbsent(column, this::draw)));
        return this;
    }

    String write(boolean withCondition) {
        conditional |= withCondition;
        return damaged(
                switch (dice.below(10)) {
                    case 0, 1, 2 -> insert(withCondition);
                    case 3 -> insertJson(withCondition);
                    case 4, 5, 6, 7 -> update(withCondition);
                    default -> delete(withCondition);
                });
    }

    String select() {
        boolean scan = dice.chance(0.15);
        ordered = !scan;
        List<String> clustering = table.primaryKey()
                .subList(table.partitionKey().size(), table.primaryKey().size());
        boolean distinct = dice.chance(0.06);
        boolean aggregate = !distinct && dice.chance(0.2);
        List<String> groups = aggregate && dice.chance(0.5)
                ? table.primaryKey()
                        .subList(
                                0,
                                Math.min(
                                        table.primaryKey().size(),
                                        table.partitionKey().size() + dice.below(2)))
                : List.of();
        boolean json = !aggregate && dice.chance(0.15);
        String selectors;
        if (distinct) {
            selectors = "DISTINCT " + String.join(", ", table.partitionKey())
                    + (hasStatics() && dice.chance(0.5) ? ", owner" : "");
        } else if (aggregate) {
            List<String> choices = List.of(
                    "count(*)",
                    "COUNT(1)",
                    "count(doc)",
                    "sum(n)",
                    "avg(n)",
                    "avg(d)",
                    "sum(price)",
                    "min(n) AS least",
                    "max(doc)",
                    "max(day)",
                    "sum(cast(n AS bigint))",
                    "min(account)");
            selectors = String.join(", ", Lists.concat(groups, dice.some(choices, 3)));
        } else {
            List<String> choices = new ArrayList<>(Lists.concat(
                    Lists.concat(table.primaryKey(), cells()),
                    List.of("n AS \"Count\"", "place.street", "attrs['a']", "cast(n AS double)", "n + 1")));
            choices.addAll(
                    json
                            ? List.of()
                            : List.of(
                                    "ttl(n)", "writetime(doc)", "toJson(doc)", "toJson(tags)", "toUnixTimestamp(day)"));
            selectors = dice.chance(0.4) ? "*" : String.join(", ", new LinkedHashSet<>(dice.some(choices, 5)));
        }
        StringBuilder cql = new StringBuilder(
                "SELECT " + (json ? "JSON " : "") + selectors + " FROM " + dice.of("t", "T", "\"t\""));
        List<String> where = scan ? new ArrayList<>() : keys(table.partitionKey(), 0.3);
        if (!scan && !distinct) {
            where.addAll(dice.chance(0.25) ? keys(clustering, 0.2) : slice());
        }
        boolean filters = !distinct && dice.chance(0.2);
        if (filters) {
            where.add(
                    switch (dice.below(4)) {
                        case 0 -> "tags CONTAINS " + term(draw("\"Name\""));
                        case 1 -> "attrs CONTAINS KEY " + term(draw("\"Name\""));
                        case 2 -> "doc = " + term(draw("doc"));
                        default -> "n " + dice.of("<", ">=", "=") + " " + term(draw("n"));
                    });
        }
        cql.append(where.isEmpty() ? "" : " WHERE " + String.join(" AND ", where));
        cql.append(groups.isEmpty() ? "" : " GROUP BY " + String.join(", ", groups));
        // Cassandra leaves ties between partitions in an order of its own, so only one partition is ordered.
        if (!distinct
                && !clustering.isEmpty()
                && dice.chance(0.3)
                && !cql.toString().matches("(?s).*(account|at) IN.*")) {
            cql.append(" ORDER BY ").append(clustering.get(0)).append(dice.of(" ASC", " DESC", ""));
        }
        if (!aggregate && !distinct && dice.chance(0.15)) {
            cql.append(" PER PARTITION LIMIT ").append(term(number(1 + dice.below(2))));
        }
        if (!scan && dice.chance(0.3)) {
            cql.append(" LIMIT ").append(term(number(dice.chance(0.05) ? 0 : 1 + dice.below(5))));
        }
        return damaged(cql + (filters && dice.chance(0.9) ? " ALLOW FILTERING" : "") + dice.of("", ";", " -- note\n"));
    }

    /** A read that is valid only if the table has an index for it, or one of its view. */
    String selectByAccessPath() {
        boolean ofView = table.hasView() && dice.chance(0.35);
        boolean series = table.key() == CqlTable.Key.SERIES;
        List<String> where = new ArrayList<>();
        ordered = dice.chance(ofView ? 0.85 : 0.4);
        if (ofView && ordered) {
            where.addAll(keys(List.of("n"), 0.2));
            where.addAll(
                    series && dice.chance(0.4)
                            ? List.of("at" + dice.of(" > ", " <= ", " = ") + term(draw("at")))
                            : List.of());
        } else if (!ofView) {
            where.addAll(ordered ? keys(table.partitionKey(), 0) : List.of());
            where.add(
                    switch (dice.below(8)) {
                        case 0 -> "tags CONTAINS " + term(text(dice.of("a", "b")));
                        case 1 -> "attrs CONTAINS KEY " + term(text(dice.of("a", "b")));
                        case 2 -> "attrs[" + term(text(dice.of("a", "b"))) + "] = " + term(number(dice.below(4)));
                        case 3, 4 -> "\"Name\" = " + term(text(dice.of("A", "b", "IT'S")));
                        case 5 ->
                            ordered || table.key() != CqlTable.Key.DATED
                                    ? "seq = " + term(draw("seq"))
                                    : "account = " + term(draw("account"));
                        default -> "n " + dice.of("=", "=", ">=") + " " + term(draw("n"));
                    });
        }
        return "SELECT %s FROM %s%s%s%s%s"
                .formatted(
                        dice.of("*", "*", "JSON account, doc", "n, ttl(d), tags", "count(*), max(d)"),
                        ofView ? "by_n" : "t",
                        where.isEmpty() ? "" : " WHERE " + String.join(" AND ", where),
                        ofView && ordered && !where.get(0).contains("IN") && dice.chance(0.3)
                                ? " ORDER BY " + (series ? "at ASC" : "account DESC")
                                : "",
                        ordered && dice.chance(0.3) ? " LIMIT " + (1 + dice.below(4)) : "",
                        dice.chance(0.3) ? " ALLOW FILTERING" : "");
    }

    private String insert(boolean withCondition) {
        boolean staticsOnly = hasStatics() && fixedKey.isEmpty() && dice.chance(0.15);
        List<String> columns = new ArrayList<>(staticsOnly ? table.partitionKey() : table.primaryKey());
        columns.addAll(new LinkedHashSet<>(
                staticsOnly ? List.of("owner") : dice.chance(0.1) ? List.<String>of() : dice.some(cells(), 6)));
        return "INSERT INTO t (%s) VALUES (%s)%s%s"
                .formatted(
                        String.join(", ", columns),
                        columns.stream().map(this::cell).collect(joining(", ")),
                        withCondition ? " IF NOT EXISTS" : "",
                        using(true, withCondition));
    }

    private String insertJson(boolean withCondition) {
        String document =
                Lists.concat(table.primaryKey(), List.copyOf(new LinkedHashSet<>(dice.some(cells(), 6)))).stream()
                        .map(column -> quoted(column) + ": " + value(column).json())
                        .collect(joining(", ", "{", "}"));
        return "INSERT INTO t JSON " + term(text(document)) + dice.of("", " DEFAULT UNSET", " DEFAULT NULL")
                + (withCondition ? " IF NOT EXISTS" : "") + using(true, withCondition);
    }

    private String update(boolean withCondition) {
        String using = using(true, withCondition);
        boolean staticsOnly = hasStatics() && fixedKey.isEmpty() && dice.chance(0.15);
        String set = new LinkedHashSet<>(
                        staticsOnly
                                ? dice.some(List.of("owner", "crew"), 2)
                                : Lists.concat(dice.some(CELLS, 1), dice.some(cells(), 2)))
                .stream().map(this::assignment).collect(joining(", "));
        List<String> where = keys(
                staticsOnly ? table.partitionKey() : table.primaryKey(),
                withCondition || set.contains("items") ? 0 : 0.1);
        return "UPDATE t%s SET %s WHERE %s%s"
                .formatted(using, set, String.join(" AND ", where), withCondition ? condition(staticsOnly) : "");
    }

    private String delete(boolean withCondition) {
        boolean cells = dice.chance(0.45);
        String targets = !cells
                ? ""
                : new LinkedHashSet<>(dice.some(CELLS, 2))
                        .stream()
                                .map(column -> dice.chance(0.5)
                                        ? column
                                        : switch (column) {
                                            case "attrs" -> "attrs[" + term(draw("doc")) + "]";
                                            case "items" ->
                                                alone ? "items[" + term(number(dice.below(2))) + "]" : column;
                                            case "place" -> "place.zip";
                                            default -> column;
                                        })
                                .collect(joining(", ", " ", ""));
        String using = using(false, withCondition);
        boolean range = !cells && !withCondition && fixedKey.isEmpty() && dice.chance(0.4);
        List<String> where = keys(
                range ? table.partitionKey() : table.primaryKey(),
                withCondition || targets.contains("items") ? 0 : 0.1);
        where.addAll(range ? slice() : List.of());
        return "DELETE%s FROM t%s WHERE %s%s"
                .formatted(targets, using, String.join(" AND ", where), withCondition ? condition(false) : "");
    }

    private String assignment(String column) {
        int form = dice.below(6);
        return switch (form < 2 ? "" : column) {
            case "tags", "crew" ->
                column + dice.of(" = " + column + " + ", " = " + column + " - ", " += ") + term(draw(column));
            case "items" ->
                form == 2
                        ? "items = " + term(draw(column)) + " + items"
                        : form == 3 && alone
                                ? "items[" + term(number(dice.below(2))) + "] = " + term(draw("n"))
                                : "items = items " + dice.of("+ ", "+ ", "- ") + term(draw(column));
            case "attrs" ->
                form == 2
                        ? "attrs[" + term(draw("doc")) + "] = " + cell("n")
                        : form == 3 ? "attrs = attrs - " + term(draw("tags")) : "attrs = attrs + " + term(draw(column));
            case "place" -> dice.chance(0.5) ? "place.zip = " + cell("n") : "place.street = " + cell("doc");
            default -> column + " = " + cell(column);
        };
    }

    private String condition(boolean staticsOnly) {
        if (dice.chance(0.3)) {
            return " IF EXISTS";
        } else if (staticsOnly) {
            return " IF owner " + dice.of("= ", "!= ") + term(draw("owner"));
        }
        return " IF "
                + switch (dice.below(7)) {
                    case 0 -> "n = null";
                    case 1 -> "n IN (" + term(draw("n")) + ", " + term(draw("n")) + ", null)";
                    case 2 -> "attrs[" + term(draw("doc")) + "] != " + term(draw("n"));
                    case 3 -> "place.zip != " + term(draw("n")) + " AND \"Name\" != " + term(draw("doc"));
                    case 4 -> "tags != " + term(draw("tags"));
                    default -> "n " + dice.of("=", "!=", "<", ">=") + " " + term(draw("n"));
                };
    }

    private String using(boolean withTtl, boolean withCondition) {
        List<String> options = new ArrayList<>();
        if (withTtl && dice.chance(0.2)) {
            options.add("TTL "
                    + orUnset(number(
                            dice.of(100_000, 200_000, 0, 100_000, conditional || !fixedKey.isEmpty() ? 0 : -1))));
        }
        if (!withCondition && !conditional && fixedKey.isEmpty() && dice.chance(0.1)) {
            long now = Timestamps.reserve(1);
            options.add("TIMESTAMP " + orUnset(new Value("" + now, "", now)));
        }
        return options.isEmpty() ? "" : " USING " + String.join(" AND ", options);
    }

    private List<String> keys(List<String> columns, double chanceOfIn) {
        List<String> relations = new ArrayList<>();
        for (String column : columns) {
            if (!fixedKey.isEmpty() || !dice.chance(chanceOfIn)) {
                relations.add(column + " = " + term(value(column)));
                continue;
            }
            List<Value> choices = Stream.generate(() -> draw(column))
                    .limit(dice.of(2, 2, 3, 1, 0))
                    .toList();
            relations.add(column + " IN "
                    + (dice.chance(0.4) && !choices.isEmpty()
                            ? marker(session -> choices.stream()
                                    .map(choice -> choice.object().apply(session))
                                    .toList())
                            : choices.stream().map(this::term).collect(joining(", ", "(", ")"))));
        }
        return relations;
    }

    private List<String> slice() {
        Supplier<String> above = () -> dice.of(" > ", " >= ");
        Supplier<String> below = () -> dice.of(" < ", " <= ");
        Supplier<String> pair = () -> "(" + term(draw("at")) + ", " + term(draw("seq")) + ")";
        if (table.key() != CqlTable.Key.SERIES) {
            return hasStatics() && dice.chance(0.5)
                    ? List.of("seq" + dice.of(above, below).get() + term(draw("seq")))
                    : List.of();
        }
        return switch (dice.below(9)) {
            case 0 -> List.of("at" + above.get() + term(draw("at")), "at" + below.get() + term(draw("at")));
            case 1 -> List.of("at" + dice.of(above, below).get() + term(draw("at")));
            case 2 -> List.of("at = " + term(draw("at")), "seq" + above.get() + term(draw("seq")));
            case 3 -> List.of("(at, seq)" + dice.of(above, below).get() + pair.get());
            case 4 -> List.of("(at, seq)" + above.get() + pair.get(), "(at, seq)" + below.get() + pair.get());
            case 5 -> List.of("(at, seq) IN (" + pair.get() + ", " + pair.get() + ")");
            case 6 ->
                List.of("(at, seq)" + above.get() + pair.get(), "(at)" + below.get() + "(" + term(draw("at")) + ")");
            default -> List.of();
        };
    }

    private String damaged(String cql) {
        return !dice.chance(0.04)
                ? cql
                : switch (dice.below(5)) {
                    case 0 -> cql.replaceFirst("account", "acount");
                    case 1 -> cql.replaceFirst("account = \\d", "account = 'x'");
                    case 2 -> cql.replaceFirst("account = \\d", "account = null");
                    case 3 -> cql.replaceFirst("account = \\d AND", "");
                    default -> cql.replaceFirst(" WHERE | VALUES ", " WERE ");
                };
    }

    private String cell(String column) {
        return table.primaryKey().contains(column)
                ? term(value(column))
                : dice.chance(0.12) ? term(new Value("null", "null", (Object) null)) : orUnset(draw(column));
    }

    private String orUnset(Value value) {
        return prepared && dice.chance(0.1) ? marker(session -> UNSET) : term(value);
    }

    private String term(Value value) {
        return dice.chance(prepared ? 0.7 : 0.3) ? marker(value.object()) : value.literal();
    }

    private String marker(Function<CqlSession, Object> value) {
        values.add(value);
        return named ? ":v" + (values.size() - 1) : "?";
    }

    private Value value(String column) {
        return fixedKey.containsKey(column) ? fixedKey.get(column) : draw(column);
    }

    private Value draw(String column) {
        int n = dice.below(4);
        String one = dice.among(TEXTS);
        String other = dice.among(TEXTS);
        return switch (column) {
            case "account" -> number(1 + dice.below(3));
            case "seq" -> number(dice.below(2));
            case "n" -> number(dice.chance(0.05) ? Integer.MAX_VALUE : n - 1);
            case "at" -> time(dice.among(TIMES));
            case "d" -> new Value(dice.of(n + ".5", n + "5e-1"), n + ".5", n + 0.5);
            case "price" -> new Value(n + ".25", "\"" + n + ".25\"", new BigDecimal(n + ".25"));
            case "id" -> new Value(new UUID(n, n).toString(), quoted(new UUID(n, n).toString()), new UUID(n, n));
            case "day" ->
                new Value("'2024-01-0" + (n + 1) + "'", "\"2024-01-0" + (n + 1) + "\"", LocalDate.of(2024, 1, n + 1));
            case "tags", "crew" ->
                n == 0 && dice.chance(0.5)
                        ? new Value("{}", "[]", Set.of())
                        : new Value(
                                "{%s, %s}".formatted(literal(one), literal(other)),
                                "[%s, %s]".formatted(quoted(one), quoted(other)),
                                new TreeSet<>(List.of(one, other)));
            case "items" -> new Value("[%d, 1]".formatted(n), "[%d, 1]".formatted(n), List.of(n, 1));
            case "attrs" ->
                new Value("{%s: %d}".formatted(literal(one), n), "{%s: %d}".formatted(quoted(one), n), Map.of(one, n));
            case "place" -> address(one, n);
            case "stops" -> {
                Value first = address("z", n);
                Value second = address("a", 1);
                yield new Value(
                        "{%s, %s}".formatted(first.literal(), second.literal()),
                        "[%s, %s]".formatted(first.json(), second.json()),
                        session -> new LinkedHashSet<>(List.of(
                                second.object().apply(session), first.object().apply(session))));
            }
            case "spot" ->
                new Value(
                        "(%d, %s)".formatted(n, literal(one)),
                        "[%d, %s]".formatted(n, quoted(one)),
                        DataTypes.tupleOf(DataTypes.INT, DataTypes.TEXT).newValue(n, one));
            default -> text(one);
        };
    }

    private Value time(Instant time) {
        String local = time.toString().replace("Z", "");
        String literal = dice.of(
                "" + time.toEpochMilli(),
                "'" + time + "'",
                "'" + local.replace('T', ' ') + "+0000'",
                "'" + time.atOffset(ZoneOffset.ofHours(2)) + "'",
                "toTimestamp(minTimeuuid('" + time + "'))",
                "toTimestamp(maxTimeuuid('" + time.plusSeconds(3600) + "')) - 1h");
        return new Value(literal, dice.of(quoted(time.toString()), "" + time.toEpochMilli()), time);
    }

    private static Value address(String street, int zip) {
        return new Value(
                "{zip: %d, street: %s}".formatted(zip, literal(street)),
                "{\"street\": %s, \"ZIP\": %d}".formatted(quoted(street), zip),
                session -> session.getMetadata()
                        .getKeyspace(session.getKeyspace().orElseThrow())
                        .orElseThrow()
                        .getUserDefinedType("address")
                        .orElseThrow()
                        .newValue(street, zip));
    }

    private static Value number(int n) {
        return new Value("" + n, "" + n, n);
    }

    private static Value text(String text) {
        return new Value(literal(text), quoted(text), text);
    }

    private static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    private static String quoted(String text) {
        return '"' + text.replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }

    private boolean hasStatics() {
        return table.key() == CqlTable.Key.DATED;
    }

    private List<String> cells() {
        return hasStatics() ? Lists.concat(CELLS, List.of("owner", "crew")) : CELLS;
    }
}
