package io.dateline.oracle;

import io.dateline.Layout;
import io.dateline.Split;
import io.dateline.TableSpec;
import java.util.ArrayList;
import java.util.List;

/** A table for random CQL, with the target's layout. */
record CqlTable(Key key, Layout layout, boolean compressed) {
    static final String TYPE = "CREATE TYPE address (street text, zip int)";

    enum Key {
        /** The time is the first clustering column. */
        SERIES("PRIMARY KEY (account, at, seq)) WITH CLUSTERING ORDER BY (at DESC, seq ASC)"),
        /** The time is in the partition key, so the table can have a static column. */
        DATED("owner text static, crew set<text> static, PRIMARY KEY ((account, at), seq))"),
        SINGLE("PRIMARY KEY (account))");

        private final String cql;

        Key(String cql) {
            this.cql = cql;
        }
    }

    /** Eight consecutive seeds give every pairing of key and layout. */
    static CqlTable of(long seed) {
        Layout months = Layout.of(Split.MONTH);
        return switch (Math.floorMod(seed, 8)) {
            case 0 -> new CqlTable(Key.SERIES, months.withSlot(Layout.Slot.DAY), false);
            case 1 -> new CqlTable(Key.SERIES, months.withBuckets(2), true);
            case 2 -> new CqlTable(Key.DATED, Layout.PLAIN, false);
            case 3 -> new CqlTable(Key.SERIES, Layout.PLAIN, false);
            case 4 -> new CqlTable(Key.SINGLE, Layout.PLAIN, true);
            case 5 -> new CqlTable(Key.DATED, months, true);
            case 6 -> new CqlTable(Key.SERIES, Layout.PLAIN.withBuckets(3), false);
            default -> new CqlTable(Key.SINGLE, Layout.PLAIN, false);
        };
    }

    String ddl() {
        return "CREATE TABLE t (account int, at timestamp, seq int, n int, d double, price decimal, doc text, \"Name\" text, id uuid, day date, "
                + "tags set<text>, items list<int>, attrs map<text, int>, place address, spot tuple<int, text>, stops frozen<set<address>>, "
                + key.cql;
    }

    /** Draws the table's indexes, and gives it the view {@code by_n} if it {@linkplain #hasView has one}. */
    List<String> accessPaths(Dice dice) {
        List<String> statements = new ArrayList<>();
        List<String> targets = new ArrayList<>(List.of("n", "tags", "keys(attrs)", "entries(attrs)"));
        targets.addAll(key == Key.SINGLE ? List.of() : key == Key.DATED ? List.of("seq", "account") : List.of("seq"));
        for (String target : targets) {
            if (dice.chance(0.6)) {
                statements.add("CREATE INDEX ON t (" + target + ")" + dice.of("", " USING 'sai'"));
            }
        }
        if (dice.chance(0.7)) {
            statements.add("CREATE INDEX ON t (\"Name\") USING 'sai' WITH OPTIONS = {'case_sensitive': 'false'}");
        }
        if (hasView()) {
            statements.add(
                    key == Key.SINGLE
                            ? "CREATE MATERIALIZED VIEW by_n AS SELECT * FROM t WHERE n IS NOT NULL AND account IS NOT NULL PRIMARY KEY (n, account)"
                            : "CREATE MATERIALIZED VIEW by_n AS SELECT * FROM t WHERE n IS NOT NULL AND account IS NOT NULL AND at IS NOT NULL AND seq IS NOT NULL "
                                    + "PRIMARY KEY (n, at, seq, account) WITH CLUSTERING ORDER BY (at DESC, seq DESC, account ASC)");
        }
        return statements;
    }

    /** A view cannot select a static column. */
    boolean hasView() {
        return key != Key.DATED;
    }

    List<String> partitionKey() {
        return key == Key.DATED ? List.of("account", "at") : List.of("account");
    }

    List<String> primaryKey() {
        return key == Key.SINGLE ? List.of("account") : List.of("account", "at", "seq");
    }

    TableSpec spec() {
        TableSpec.Builder spec = TableSpec.builder("t").account("account").target(layout);
        if (key != Key.SINGLE) {
            spec.time("at");
        }
        return (compressed ? spec.compressed("doc") : spec).build();
    }
}
