package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.History.DAMAGED;
import static io.dateline.benchmarks.drill.History.Table.TALLY;
import static java.util.Objects.requireNonNullElse;

import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.spring.DateRouted;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;

/** One row for each account, in a table with no time. Every write is conditional, by optimistic locking. */
record Tallies(Repository repository, Calls calls) implements Traffic {
    static final String SCHEMA = "CREATE TABLE tally (account int PRIMARY KEY, version bigint, value bigint)";

    @Table("tally")
    record Tally(
            @Id int account,
            @Version @Nullable Long version,
            @Nullable Long value) {}

    @DateRouted(account = "account")
    interface Repository extends CassandraRepository<Tally, Integer> {}

    /** The first write of each row comes later, so that IF NOT EXISTS is tried during the migration too. */
    @Override
    public boolean fill(SplittableRandom random, int account) {
        return true;
    }

    @Override
    public void write(SplittableRandom random, int account) {
        calls.read(false, () -> readAll(account)).ifPresent(answer -> {
            Long version = answer.rows().isEmpty()
                    ? null
                    : answer.rows().get(0).cells().get(0);
            Edit edit = Edit.conditional(account, version == null ? 0 : version + 1, calls.newValue());
            calls.writeIf(List.of(edit), () -> save(new Tally(account, version, edit.value())));
        });
    }

    @Override
    public Answer readAll(int account) {
        return new Answer(
                TALLY,
                account,
                account + 1,
                repository.findById(account).stream().map(Tallies::row).toList());
    }

    private boolean save(Tally tally) {
        try {
            repository.save(tally);
            return true;
        } catch (OptimisticLockingFailureException refused) {
            return false;
        }
    }

    private static Row row(Tally tally) {
        return new Row(
                tally.account(),
                List.of(requireNonNullElse(tally.version(), DAMAGED), requireNonNullElse(tally.value(), DAMAGED)));
    }
}
