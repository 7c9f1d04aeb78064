package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.StoreException;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.LegacyKind;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the target's tables the logical table's indexes and views, and drops those that legacy has lost. A refusal stops
 * nothing here: what is missing is refused when it is read, and holds moves. Any number of instances may do this at once.
 * Methods block.
 */
final class AccessPathChanges {
    private static final Logger LOG = LoggerFactory.getLogger(AccessPathChanges.class);

    /** Each read that is refused has the schema looked at again, and must not send DDL each time. */
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(10);

    /** The stages that were sent lately, each with the store's refusal, which is empty if there was none. */
    private final Cache<List<String>, String> attempts = Caffeine.newBuilder()
            .expireAfterWrite(BETWEEN_ATTEMPTS)
            .executor(Runnable::run)
            .build();

    /**
     * Statements that are independent of one another.
     *
     * @param subject tells the stage from others without the statements themselves, which take a request to write
     */
    record Stage(List<String> subject, Supplier<List<String>> statements) {}

    /** What has yet to be done, but for what was tried a moment ago. */
    List<Stage> due(TargetPaths target, TargetPathListing listing) {
        return needed(target, listing).stream()
                .filter(stage -> attempts.getIfPresent(stage.subject()) == null)
                .toList();
    }

    /** Each drop is a stage, and so is each index or view for all the tables that lack it. */
    private static List<Stage> needed(TargetPaths target, TargetPathListing listing) {
        Table table = target.table();
        boolean followsLegacy = table.legacyKind() == LegacyKind.STORE;
        if (!table.spec().upkeep().createTables()
                || (followsLegacy && listing.record().retired())) {
            return List.of();
        }
        List<Stage> stages = new ArrayList<>();
        for (TargetPathListing.Listed each : followsLegacy ? listing.tables() : List.<TargetPathListing.Listed>of()) {
            each.drops(stored -> !stored.isAmong(table.accessPaths()))
                    .forEach(drop -> stages.add(new Stage(List.of(drop), () -> List.of(drop))));
        }
        for (AccessPath path : target.carried()) {
            List<AccessPathDdl> lacking = listing.lacking(path);
            if (!lacking.isEmpty()) {
                stages.add(new Stage(subjectOf(path, lacking), () -> target.create(path, lacking)));
            }
        }

        return stages;
    }

    void apply(TargetPaths target, List<Stage> stages) {
        String name = target.table().name();
        for (Stage stage : stages) {
            List<String> statements = stage.statements().get();
            statements.forEach(statement -> LOG.info("Table {}: changing the target: {}", name, statement));
            try {
                target.store().schema().apply(name, statements);
                attempts.put(stage.subject(), "");
            } catch (StoreException e) {
                if (!(e.getCause() instanceof QueryValidationException refusal)) {
                    throw e;
                }
                LOG.warn("Table {}: the target refused {}: {}", name, statements.get(0), refusal.getMessage());
                attempts.put(stage.subject(), String.valueOf(refusal.getMessage()));
            }
        }
    }

    /** Forgets the attempts that have had their effect, so that the same change can be made again at once. */
    void settle(TargetPaths target, TargetPathListing listing) {
        Set<List<String>> open =
                needed(target, listing).stream().map(Stage::subject).collect(Collectors.toSet());
        attempts.asMap().keySet().retainAll(open);
    }

    /** Why some tables lack an index or a view, as a clause. */
    String whyLacking(TargetPaths target, AccessPath path, List<AccessPathDdl> lacking) {
        TableConfig spec = target.table().spec();
        Optional<String> obstacle = target.obstacleTo(path);
        String refusal = attempts.getIfPresent(subjectOf(path, lacking));
        if (obstacle.isPresent()) {
            return obstacle.get();
        } else if (spec.acknowledges(path.name())) {
            return "it is listed under 'acknowledge'";
        } else if (!spec.upkeep().createTables()) {
            return "create-tables is off, and it needs these statements: "
                    + String.join("; ", target.create(path, lacking));
        } else if (refusal == null) {
            return "it has yet to be made";
        }
        return refusal.isEmpty()
                ? "something else has the name %s there. Drop that, if you have no use for it"
                        .formatted(lacking.get(0).nameOf(path))
                : "it refused the statement (" + refusal + ")";
    }

    private static List<String> subjectOf(AccessPath path, List<AccessPathDdl> tables) {
        return Lists.concat(List.of(path.signature()), Lists.lazily(tables, AccessPathDdl::physical));
    }
}
