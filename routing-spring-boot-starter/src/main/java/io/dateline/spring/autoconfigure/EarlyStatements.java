package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.PrepareRequest;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.session.Request;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.RoutedTable;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.cql.CqlText;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.BeanFactory;

/**
 * Decides where a statement goes that is sent before all the tables are open, as by a keyspace populator or a bean's
 * initialisation. Its table is opened for it if that can be done. Otherwise it goes to legacy only while the table's record
 * says that every row is there. Methods block.
 */
final class EarlyStatements {
    private static final Logger LOG = LoggerFactory.getLogger(EarlyStatements.class);

    /** Far less than the grace period, which allows for writes that were sent before a step. */
    private static final Duration RECORD_LIFE = Duration.ofSeconds(1);

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static final Pattern DROP = Pattern.compile(
            "(?i)DROP (?:TABLE|COLUMNFAMILY) ?(?:IF EXISTS ?)?(?:(\\w+|\"\\w+\") ?\\. ?)?(\\w+|\"\\w+\") ?;?");

    private final BeanFactory beans;

    /** Only this thread may ask for beans. Another could wait for Spring's lock while this one waits for it. */
    private final Thread starter = Thread.currentThread();

    private final Set<TableName> open = new HashSet<>();
    private final Map<TableName, Deadline> inLegacy = new HashMap<>();
    private @Nullable Dateline dateline;
    private boolean complete;
    private boolean connecting;

    EarlyStatements(BeanFactory beans) {
        this.beans = beans;
    }

    /** Refuses a Dateline whose legacy is not the application's session, or is a proxy of it that would wait for itself. */
    synchronized void attach(Dateline built, CqlSession unrouted) {
        dateline = built;
        var unused = routed(unrouted);
    }

    /** Opening can move a table's routes, so no statement is admitted meanwhile. */
    synchronized List<RoutedTable> open(Dateline into, List<TableSpec> specs) {
        try {
            List<RoutedTable> tables = into.openAll(specs);
            dateline = into;
            specs.forEach(spec -> open.add(TableName.of(spec)));
            return tables;
        } finally {
            specs.forEach(spec -> inLegacy.remove(TableName.of(spec)));
            notifyAll();
        }
    }

    synchronized void allAreOpen(Dateline in) {
        dateline = in;
        complete = true;
        notifyAll();
    }

    /** The session for every statement from now on; empty while tables are yet to be opened. */
    synchronized Optional<CqlSession> forAll(CqlSession unrouted) {
        return complete ? routed(unrouted) : Optional.empty();
    }

    CqlSession sessionFor(Request request, CqlSession unrouted) {
        if (request instanceof SimpleStatement simple) {
            checkDrop(simple, unrouted);
        }
        tablesOf(request, request.getKeyspace(), unrouted)
                .map(table -> table.base(unrouted))
                .distinct()
                .filter(table -> !String.valueOf(table.keyspace()).matches("system(_.*)?"))
                .forEach(table -> admit(table, request, unrouted));
        return routed(unrouted).orElse(unrouted);
    }

    private synchronized Optional<CqlSession> routed(CqlSession unrouted) {
        if (dateline == null) {
            return Optional.empty();
        }
        if (!connecting) {
            connecting = true;
            try {
                CqlSession session = dateline.session();
                if (!ApplicationSession.isReachedBy(session::isClosed)) {
                    return Optional.of(standsFor(session, unrouted) ? session : apart(unrouted));
                }
            } finally {
                connecting = false;
            }
        }
        throw new ConfigurationException(
                "Dateline's legacy store was given a proxy of the application's CqlSession, which is routed "
                        + "by Dateline. Give it the bean named datelineLegacySession.");
    }

    /** Whether a statement reaches the same tables through either. */
    private static boolean standsFor(CqlSession datelines, CqlSession unrouted) {
        return Objects.equals(datelines.getContext(), unrouted.getContext())
                || (datelines.getKeyspace().equals(unrouted.getKeyspace())
                        && Template.Link.of(datelines).isInClusterOf(unrouted));
    }

    /** An application may have a Dateline for other data than its session's, and open the tables itself. */
    private CqlSession apart(CqlSession unrouted) {
        String problem = "Dateline's legacy store is in another cluster or keyspace than the application's CqlSession";
        if (!complete || !open.isEmpty()) {
            throw new ConfigurationException(problem
                    + ", which templates and repositories use. Give it that session, or make its own the primary one.");
        }
        LOG.warn("{}, so that is not routed. Reach Dateline's tables through dateline.session().", problem);
        return unrouted;
    }

    /** Spring's schema-action can drop a table to empty it, or all that it does not know, before any is open. */
    private static void checkDrop(SimpleStatement statement, CqlSession unrouted) {
        CqlText text = new CqlText(statement.getQuery());
        Matcher drop = DROP.matcher(text.kind() == CqlText.Kind.SCHEMA ? text.redacted() : "");
        if (!drop.matches()) {
            return;
        }
        String table = CqlIdentifier.fromCql(drop.group(2)).asInternal();
        Optional<String> moved = Optional.ofNullable(drop.group(1))
                .map(CqlIdentifier::fromCql)
                .or(() -> Optional.ofNullable(statement.getKeyspace()))
                .or(unrouted::getKeyspace)
                .flatMap(keyspace -> KeyspaceTables.movedTableThatNeeds(unrouted, keyspace, table));
        if (moved.isPresent()) {
            throw new ConfigurationException(
                    table,
                    "it cannot be dropped during start-up, since the rows of %s are past LEGACY. Turn schema-action off, or roll them back first."
                            .formatted(moved.get()));
        }
    }

    private void admit(TableName table, Request request, CqlSession unrouted) {
        if (isAdmitted(table)) {
            return;
        }
        RuntimeException obstacle = null;
        boolean starting = Thread.currentThread().equals(starter);
        if (starting) {
            try {
                beans.getBean(TableOpener.class).openEarly(table);
            } catch (BeanCreationException | ConfigurationException e) {
                // If it is more than a matter of order, it stops start-up when all the tables are opened.
                obstacle = e;
            }
        }
        // Preparing touches no row, and what is prepared now is routed when it is run.
        if (request instanceof PrepareRequest) {
            return;
        }
        Optional<String> reason = await(table, unrouted, starting ? Duration.ZERO : PATIENCE);
        if (reason.isPresent()) {
            if (obstacle instanceof ConfigurationException wrong) {
                throw wrong;
            }
            ConfigurationException refusal = new ConfigurationException(
                    table.toString(),
                    reason.get()
                            + ", but a statement on it was sent before it could be opened. Check that the settings route "
                            + "it. A bean that Dateline is made from, such as a DatelineCustomizer or a converter, cannot use it "
                            + "during start-up, nor can a thread that start-up waits for. Send the statement from an ApplicationRunner.");
            Optional.ofNullable(obstacle).ifPresent(refusal::addSuppressed);
            throw refusal;
        }
    }

    private synchronized boolean isAdmitted(TableName table) {
        Deadline read = inLegacy.get(table);
        return complete || open.contains(table) || (read != null && !read.hasPassed());
    }

    /** Gives the reason why the table cannot be used, if it has been moved and is not opened in time. */
    private synchronized Optional<String> await(TableName table, CqlSession unrouted, Duration patience) {
        if (isAdmitted(table)) {
            return Optional.empty();
        }
        Deadline life = Deadline.in(RECORD_LIFE);
        Optional<String> reason = table.needsRoutes(unrouted);
        if (reason.isEmpty()) {
            inLegacy.put(table, life);
            return reason;
        }
        Deadline deadline = Deadline.in(patience);
        try {
            while (!isAdmitted(table) && !deadline.hasPassed() && !unrouted.isClosed()) {
                wait(RECORD_LIFE.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return reason.filter(still -> !isAdmitted(table));
    }

    private static Stream<TableName> tablesOf(Request request, @Nullable CqlIdentifier keyspace, CqlSession session) {
        if (request instanceof BatchStatement batch) {
            return StreamSupport.stream(batch.spliterator(), false)
                    .flatMap(child -> tablesOf(child, keyspace, session));
        } else if (request instanceof BoundStatement bound) {
            PreparedStatement prepared = bound.getPreparedStatement();
            ColumnDefinitions markers = prepared.getVariableDefinitions();
            return tablesOf(
                    prepared.getQuery(), markers.size() > 0 ? markers.get(0).getKeyspace() : keyspace, session);
        } else if (request instanceof PrepareRequest prepare) {
            return tablesOf(prepare.getQuery(), keyspace, session);
        }
        return request instanceof SimpleStatement simple
                ? tablesOf(simple.getQuery(), keyspace, session)
                : Stream.empty();
    }

    /** The tables whose rows some CQL reads or writes. */
    static Stream<TableName> tablesOf(String cql, @Nullable CqlIdentifier keyspace, CqlSession session) {
        String usual = keyspace == null ? null : keyspace.asInternal();
        return new CqlText(cql)
                .tables().stream()
                        .map(table -> TableName.in(
                                session, table.keyspace() == null ? usual : table.keyspace(), table.name()));
    }
}
