package io.dateline.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dateline.Limits;
import io.dateline.TableSpec;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.Workers;
import java.time.Clock;
import java.util.EnumMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The catalogs of one logical table. It has no legacy catalog if legacy is retired, or supplied as code. */
public record Catalogs(Table table, @Nullable LegacyCatalog legacy, TargetCatalog target) {

    /** Reads the table's columns from legacy, which blocks. The target is not touched. */
    public static Catalogs withLegacy(
            TableSpec spec, StoreClient legacy, Connector target, Clock calendar, Limits limits, Workers workers) {
        Table table = new Table(
                spec,
                Schemas.inLegacy(spec, legacy),
                legacy.session().getContext().getCodecRegistry());
        return new Catalogs(
                table,
                new LegacyCatalog(table, legacy, calendar, limits, workers),
                new TargetCatalog(table, target, legacy, calendar, limits, workers));
    }

    public Catalog of(Role role) {
        return role == Role.TARGET ? target : requireNonNull(legacy, "A route names legacy, which is retired");
    }

    /** Each store that is needed, covering its range. A store that is not needed is not touched. */
    public CompletableFuture<Map<Role, Side>> covering(Map<Role, TimeRange> needs) {
        Map<Role, CompletableFuture<Side>> loading = new EnumMap<>(Role.class);
        needs.forEach((role, times) -> loading.put(role, of(role).covering(times)));
        return Futures.all(loading.values()).thenApply(loaded -> {
            Map<Role, Side> sides = new EnumMap<>(Role.class);
            loading.forEach((role, side) -> sides.put(role, side.join()));
            return sides;
        });
    }

    /** Where the control tables are: in legacy if that is CQL, and otherwise in the target. */
    public StoreClient home() {
        return legacy == null ? target.store() : legacy.store();
    }

    /** Looks for tables that are new in legacy. Blocks. */
    public void refreshLegacy() {
        if (legacy != null) {
            legacy.refresh();
        }
    }

    /**
     * A digest of both stores' present schema. It changes with whatever could make an earlier comparison wrong: a
     * column or UDT field that is added, dropped or renamed, or a table that is dropped or made again. A new period's
     * table leaves it as it is. Blocks.
     *
     * @throws io.dateline.StoreException if a store cannot be reached
     */
    public String schemaFingerprint() {
        String both = (legacy == null ? "" : legacy.fingerprint()) + "\n" + target.fingerprint();
        return UUID.nameUUIDFromBytes(both.getBytes(UTF_8)).toString();
    }

    /** The TTL of a write that states none. Both stores are given it, so that they cannot disagree. */
    public int defaultTtl() {
        return legacy == null ? table.schema().defaultTtl() : legacy.defaultTtl();
    }
}
