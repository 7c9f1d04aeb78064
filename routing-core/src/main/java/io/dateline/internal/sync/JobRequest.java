package io.dateline.internal.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoredJson;
import io.dateline.migration.Scope;
import io.dateline.sync.JobStatus;
import io.dateline.sync.Lifetime;
import io.dateline.sync.SyncOptions;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All that an instance needs in order to run a job, or to go on with one that another began. Stored as JSON.
 *
 * @param migrations for each of the tables, the number of the migration that the job belongs to
 * @param group whether it was asked of a group, so that its report is by table
 * @param percents the batches of a migration
 * @param lifetime a statement, as {@link Lifetime#parse} reads it
 */
public record JobRequest(
        JobStatus.Kind kind,
        List<String> tables,
        List<Integer> migrations,
        boolean group,
        Scope scope,
        List<Integer> percents,
        SyncOptions options,
        String by,
        @Nullable String lifetime) {

    /** Equal for requests that would do the same work. */
    public String digest() {
        return UUID.nameUUIDFromBytes(StoredJson.write(List.of(kind, tables, migrations, group, scope))
                        .getBytes(UTF_8))
                .toString();
    }

    Optional<Lifetime> statement() {
        return Optional.ofNullable(lifetime).map(Lifetime::parse);
    }

    /** The rows of one of the tables. */
    Scope scopeOf(Table table) {
        return group ? GroupScopes.of(table, scope).orElseThrow() : scope;
    }
}
