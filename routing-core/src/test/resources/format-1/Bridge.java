import static io.dateline.Condition.eq;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.*;
import io.dateline.formats.OldInstance;
import io.dateline.migration.*;
import io.dateline.sync.SyncOptions;
import java.time.*;
import java.util.List;
import java.util.Map;

/** The application that runs on commit 80cf3c7. OldRelease compiles it with the sources of that commit. */
public class Bridge implements OldInstance {
    private Dateline dateline;
    private RoutedTable positions;

    @Override
    public void open(CqlSession legacy, CqlSession target, Instant calendar) {
        dateline = Dateline.builder()
                .legacy(Store.of(legacy))
                .target(Store.of(target))
                .calendar(Clock.fixed(calendar, ZoneOffset.UTC))
                .migration(MigrationSettings.DEFAULT
                        .withPoll(Duration.ofMillis(100))
                        .withDeadlineAndGrace(Duration.ofSeconds(3), Duration.ofMillis(3100)))
                .sync(SyncOptions.DEFAULT.withSplits(4).withYielding(false))
                .build();
        positions = dateline.open(spec().build());
    }

    @Override
    public void openRetired(CqlSession target, Instant calendar, Instant cutover) {
        dateline = Dateline.builder()
                .target(Store.of(target))
                .calendar(Clock.fixed(calendar, ZoneOffset.UTC))
                .build();
        positions = dateline.open(spec().legacyRetired(true).route(Route.of(Phase.TARGET, cutover)).build());
    }

    private static TableSpec.Builder spec() {
        return TableSpec.builder("position")
                .time("at")
                .account("account")
                .compressed("doc")
                .target(Layout.of(Split.MONTH).withBuckets(4));
    }

    @Override
    public void insert(Map<String, ?> row) {
        positions.write(Mutation.insert(row));
    }

    @Override
    public void update(int account, Instant at, Map<String, ?> cells) {
        positions.write(Mutation.update(cells, eq("account", account), eq("at", at)));
    }

    @Override
    public void delete(int account, Instant at) {
        positions.write(Mutation.delete(eq("account", account), eq("at", at)));
    }

    @Override
    public List<Row> rows() {
        return positions.list(Query.all());
    }

    @Override
    public boolean migrate(List<String> accounts, Instant from) {
        return dateline.sync("position").migrate(Scope.accounts(accounts).from(from)).await().complete();
    }

    @Override
    public boolean move(boolean forward, String phase, List<String> accounts, Instant from) {
        Scope scope = Scope.accounts(accounts).from(from);
        try {
            dateline.migration("position")
                    .move(forward ? Move.to(Phase.valueOf(phase), scope) : Move.rollback(Phase.valueOf(phase), scope));
            return true;
        } catch (MoveHeldException held) {
            return false;
        }
    }

    @Override
    public void close() {
        dateline.close();
    }
}
