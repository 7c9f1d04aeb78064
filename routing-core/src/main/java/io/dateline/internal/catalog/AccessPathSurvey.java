package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import io.dateline.ConfigurationException;
import io.dateline.internal.layout.PhysicalPaths;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.Table;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds out which of the logical table's indexes and views each target table can be read through. Making one blocks. */
final class AccessPathSurvey {
    private final Table table;
    private final Builds builds;
    private final Function<AccessPath, String> whyLacking;
    private final Map<String, PhysicalPaths> usable = new TreeMap<>();
    private final Map<AccessPath, String> unsupported = new LinkedHashMap<>();
    private final Set<AccessPath> building = new LinkedHashSet<>();
    private final AccessPathRecord record;

    AccessPathSurvey(TargetPaths target, TargetPathListing listing, AccessPathChanges changes) {
        this.table = target.table();
        this.builds = new Builds(target.store());
        this.whyLacking = path -> changes.whyLacking(target, path, listing.lacking(path));
        boolean retired = !table.legacyKind().hasRows();
        Map<String, Map<String, AccessPathRecord.Kept>> kept = listing.recordedOfExisting();
        for (TargetPathListing.Listed each : listing.tables()) {
            Map<String, AccessPathRecord.Kept> own = new TreeMap<>(each.recorded());
            // Once legacy is retired, a drop is remembered for as long as another table has what was dropped.
            each.missing().forEach((name, gone) -> {
                if (!retired || !listing.anyHas(gone.signature())) {
                    own.remove(name);
                }
            });
            usable.put(each.ddl().physical(), examine(each, own));
            kept.put(AccessPathRecord.idOf(each.metadata()), own);
        }
        kept.values().removeIf(Map::isEmpty);
        this.record = listing.record().retired() && !retired
                ? listing.record()
                : new AccessPathRecord(kept, retired && !kept.isEmpty());
        unsupported.keySet().removeIf(path -> table.spec().acknowledges(path.name()));
        building.removeIf(path -> table.spec().acknowledges(path.name()));
    }

    /** What is to be recorded, before any change is made. */
    AccessPathRecord record() {
        return record;
    }

    PhysicalPaths usableIn(String physical) {
        return usable.getOrDefault(physical, PhysicalPaths.NONE);
    }

    AccessPathStatus status() {
        return new AccessPathStatus(unsupported, building);
    }

    /** Also notes in {@code kept} each index and view that the table has. */
    private PhysicalPaths examine(TargetPathListing.Listed physical, Map<String, AccessPathRecord.Kept> kept) {
        Map<String, String> names = new TreeMap<>();
        Map<String, String> refusals = new TreeMap<>();
        for (AccessPath path : table.accessPaths()) {
            StoredPath stored = physical.find(path).orElse(null);
            Optional<String> rival = rivalOf(path, physical);
            if (stored == null || rival.isPresent()) {
                String reason =
                        unsupported.computeIfAbsent(path, absent -> rival.orElseGet(() -> whyLacking.apply(path)));
                refusals.put(path.signature(), "That is because " + reason + ".");
                continue;
            }
            AccessPathRecord.Kept built =
                    new AccessPathRecord.Kept(stored.id(), stored.path().signature(), true);
            String delay = built.equals(kept.get(stored.name())) ? null : delayOf(path, physical.metadata(), stored);
            kept.put(stored.name(), new AccessPathRecord.Kept(built.id(), built.signature(), delay == null));
            if (delay == null || builds.guards(path)) {
                names.put(path.signature(), stored.name());
            } else {
                refusals.put(path.signature(), delay);
            }
        }
        return new PhysicalPaths(names, refusals);
    }

    /** A store chooses among the indexes on a column by itself, so one that legacy lacks could change the answer. */
    private Optional<String> rivalOf(AccessPath path, TargetPathListing.Listed physical) {
        return physical.stored().stream()
                .filter(other -> path instanceof Index ours
                        && other.path() instanceof Index theirs
                        && ours.column().equals(theirs.column())
                        && ours.part() == theirs.part()
                        && !ours.isExact()
                        && !other.isAmong(table.accessPaths()))
                .map(other ->
                        "its index %s on the same column may be used instead, and compares values in another way. Drop that one"
                                .formatted(other.name()))
                .findFirst();
    }

    /** Why an index or view is not known to be complete; null if it is. */
    private @Nullable String delayOf(AccessPath path, TableMetadata physical, StoredPath stored) {
        try {
            if (builds.isComplete(physical, stored)) {
                return null;
            }
            building.add(path);
            return "It is still being built. Try again later.";
        } catch (ConfigurationException e) {
            unsupported.put(path, String.valueOf(e.getMessage()));
            return "It may be incomplete, and " + e.getMessage() + ".";
        }
    }
}
