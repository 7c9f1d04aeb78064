package io.dateline.formats;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** An instance of commit 80cf3c7, in terms that do not involve Dateline's classes. {@link OldRelease} makes one. */
public interface OldInstance extends AutoCloseable {

    void open(CqlSession legacy, CqlSession target, Instant calendar);

    /** Opens the table without legacy, with every row from a cutover on in TARGET. */
    void openRetired(CqlSession target, Instant calendar, Instant cutover);

    void insert(Map<String, ?> row);

    void update(int account, Instant at, Map<String, ?> cells);

    void delete(int account, Instant at);

    List<Row> rows();

    /** Takes the accounts to READ_TARGET, and says whether they got there. */
    boolean migrate(List<String> accounts, Instant from);

    /** Records a move or a rollback, and does not wait for it. Says whether it was taken. */
    boolean move(boolean forward, String phase, List<String> accounts, Instant from);

    @Override
    void close();
}
