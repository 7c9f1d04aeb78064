package io.dateline.internal.sync.survey;

import static io.dateline.internal.sync.survey.TrialLog.expect;

import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Schema;
import io.dateline.internal.catalog.ScratchSpace;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Timestamps;

/**
 * Tries what Dateline's own tables need, on a scratch table that is defined as the catalog is. The target has the catalog
 * from the first move on, and the control tables and the ledger once legacy is retired.
 */
final class ControlTrials {

    private static final String NAME = "made-up";

    private final ScratchSpace space;
    private final StoreClient store;
    private final TrialLog log;
    private final String table;
    private final SharedDocuments<String> documents;

    ControlTrials(ScratchSpace space, TrialLog log) {
        this.space = space;
        this.store = space.store();
        this.log = log;
        this.table = space.newName();
        this.documents = new SharedDocuments<>(store, table, String.class, 1);
    }

    void tryAll() {
        if (!log.attempt("CREATE TABLE for the catalog", () -> space.createTable(table, documents.createTableCql()))) {
            log.skip("Statements on Dateline's own tables", "there is no scratch table for them");
            return;
        }
        log.attempt(
                "the catalog's lightweight transactions",
                "Dateline keeps its catalog by them. Allow them on the target. ScyllaDB before 2025.4 has them only in a "
                        + "keyspace with tablets off.",
                () -> {
                    documents.update(NAME, none -> "first");
                    long version = documents.update(NAME, first -> "second").version();
                    expect(!documents.compareAndSet(NAME, 0, "third"), "IF NOT EXISTS replaced a row");
                    expect(!documents.compareAndSet(NAME, version - 1, "third"), "a false condition was applied");
                });
        log.attempt("reads of the catalog and the routes", () -> {
            documents.version(NAME);
            documents.names();
            documents.read(NAME, store.replicas().inEveryDatacenter());
        });
        log.attempt("the statements of the control tables and the ledger, which are not prepared", () -> {
            run("UPDATE %s USING TTL ? SET format = ?, body = ? WHERE name = ?", 60, 1, "", "item");
            run(
                    "INSERT INTO %s (name, format) VALUES (?, ?) USING TIMESTAMP ? AND TTL ?",
                    "item", 1, Timestamps.reserve(1), 60);
            run("SELECT TTL(format) AS left, WRITETIME(body) FROM %s WHERE name = ? LIMIT 1", "item");
            run("DELETE FROM %s USING TIMESTAMP ? WHERE name = ?", Timestamps.reserve(1), "item");
        });
        log.attempt(
                "ALTER TABLE",
                "Dateline adds a column to the target when legacy gets one. Allow that, or make such changes in both stores yourself.",
                () -> {
                    Schema.Column added = new Schema.Column("added", DataTypes.INT, Schema.Kind.REGULAR);
                    space.change(table, Ddl.addColumn(store.keyspace(), table, added));
                    store.schema().awaitActive(table);
                });
    }

    private void run(String cql, Object... values) {
        String text = cql.replace("%s", Ddl.qualified(store.keyspace(), table));
        Futures.await(store.control(table, store.controlStatement(text, values).setIdempotent(true)));
    }
}
