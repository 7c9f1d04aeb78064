package io.dateline.internal.sync;

import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.model.Accounts;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.rows.Part;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.SkippedRowsException;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.sync.rows.WantedPartitions;
import io.dateline.internal.sync.unit.CqlStores;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.Pace;
import io.dateline.internal.sync.unit.Task;
import io.dateline.migration.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Warns of the accounts that a scope names and that have no rows in legacy, in any of some tables. Such a name is most
 * often misspelt, or the heading of a pasted column. The search ends once it has seen a row of each. Methods block.
 */
public final class AccountSearch {
    private static final Duration DRY_RUN_TIME = Duration.ofSeconds(2);
    private static final int MOST_READ_BY_KEY = 10_000;
    private static final int PAGE_ROWS = 500;
    private static final int MOST_LISTED = 100;

    private final Pace pace;
    private final BooleanSupplier hasTime;

    /** The accounts, as typed, of which no row has been seen. */
    private final List<String> unseen;

    private AccountSearch(Scope scope, Pace pace, BooleanSupplier hasTime) {
        this.unseen = new ArrayList<>(Lists.concat(scope.accounts(), scope.except()));
        this.pace = pace;
        this.hasTime = hasTime;
    }

    /** Gives up after a moment, and says so. A supplied legacy cannot be read in part, and is left to the job. */
    public static List<String> inDryRun(List<Catalogs> tables, Scope scope) {
        Deadline deadline = Deadline.in(DRY_RUN_TIME);
        return tables.stream().anyMatch(table -> table.legacy() == null)
                ? List.of()
                : new AccountSearch(scope, Pace.UNHINDERED, () -> !deadline.hasPassed()).run(tables);
    }

    static List<String> inJob(List<SyncTable> tables, Scope scope, JobContext context) {
        AccountSearch search = new AccountSearch(scope, context.throttle(), () -> true);
        if (search.unseen.isEmpty()) {
            return List.of();
        }
        context.progress().describe("Checking that each named account has rows");
        try {
            return search.run(tables.stream().map(SyncTable::catalogs).toList());
        } catch (JobHaltedException stopped) {
            return List.of();
        }
    }

    private List<String> run(List<Catalogs> tables) {
        String doubt;
        try {
            tables.forEach(this::search);
            doubt = hasTime.getAsBoolean()
                    ? null
                    : "A dry run reads only a part of legacy, and a job's report will tell.";
        } catch (StoreException | SkippedRowsException e) {
            doubt = "Not all of legacy could be read. " + e.getMessage();
        }
        if (unseen.isEmpty()) {
            return List.of();
        }
        return List.of(
                doubt == null
                        ? "Legacy has no rows of %s. Check the spelling and the letter case, and that a list has no heading."
                                .formatted(described())
                        : "No rows of %s were found. %s".formatted(described(), doubt));
    }

    private void search(Catalogs catalogs) {
        if (unseen.isEmpty()) {
            return;
        }
        Accounts accounts = catalogs.table().accounts();
        RowSource legacy = new CqlStores(catalogs).source(Role.LEGACY, Task.COPY);
        Set<String> wanted = unseen.stream().map(accounts::parse).collect(Collectors.toCollection(HashSet::new));
        try {
            if (catalogs.legacy() != null
                    && wanted.size() <= MOST_READ_BY_KEY
                    && wanted.stream().map(accounts::partitionOf).allMatch(Optional::isPresent)) {
                wanted.removeIf(account ->
                        hasRows(legacy, accounts, accounts.partitionOf(account).orElseThrow()));
            } else {
                removeSeen(legacy, accounts, wanted, List.of(), PAGE_ROWS);
            }
        } finally {
            unseen.removeIf(typed -> !wanted.contains(accounts.parse(typed)));
        }
    }

    private boolean hasRows(RowSource legacy, Accounts accounts, PartitionKey partition) {
        Set<String> wanted = new HashSet<>(Set.of(accounts.of(partition)));
        removeSeen(legacy, accounts, wanted, List.of(partition), 1);
        return wanted.isEmpty();
    }

    /** Takes the partitions of the wanted accounts, if they are known. */
    private void removeSeen(
            RowSource legacy, Accounts accounts, Set<String> wanted, List<PartitionKey> known, int pageRows) {
        RowSource narrowed =
                legacy.narrowedTo(new WantedPartitions(partition -> wanted.contains(accounts.of(partition)), known));
        for (Part part : narrowed.parts(TimeRange.ALL, 1)) {
            try (RowSource.Scan scan = narrowed.scan(part, RowSource.Detail.KEYS)) {
                while (!wanted.isEmpty() && scan.hasMore() && hasTime.getAsBoolean()) {
                    int rows = pace.admit(pageRows);
                    long start = System.nanoTime();
                    List<StoredRow> page = scan.next(rows);
                    page.forEach(row -> wanted.remove(accounts.of(row.key().partition())));
                    pace.spent(page.size() + scan.listed(), Duration.ofNanos(System.nanoTime() - start));
                }
            }
        }
    }

    private String described() {
        String names = unseen.stream().limit(MOST_LISTED).collect(Collectors.joining("', '", "'", "'"));
        return (unseen.size() == 1 ? "the account " : "the accounts ")
                + names
                + (unseen.size() > MOST_LISTED ? " and " + (unseen.size() - MOST_LISTED) + " more" : "");
    }
}
