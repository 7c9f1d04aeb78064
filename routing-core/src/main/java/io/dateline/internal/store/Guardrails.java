package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.ServerError;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.internal.model.Role;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one store's operator has forbidden, as far as the settings and the store's refusals have shown. An ordinary role
 * cannot read a store's guardrails, but each refusal states its limit. Limits only ever fall, so a request that is repeated
 * whenever one has fallen comes to an end. Thread-safe.
 */
public final class Guardrails {
    private static final Logger LOG = LoggerFactory.getLogger(Guardrails.class);
    private static final int ANY = Integer.MAX_VALUE;

    // The wordings are those of Cassandra, of Astra and DSE, and of ScyllaDB.
    private static final Pattern PARTITIONS = limit("number of partition keys \\d+ exceeds fail threshold of"
            + "|partitions keys - more than the maximum allowed"
            + "|partition[- ]key cartesian product size \\d+ is greater than maximum");
    private static final Pattern PRODUCT = limit("IN restrictions on .* values, this exceeds fail threshold of"
            + "|cartesian product of all values in IN conditions is greater than"
            + "|clustering[- ]key cartesian product size \\d+ is greater than maximum");
    private static final Pattern PAGE = limit("page size \\d+ exceeds fail threshold of");
    private static final Pattern LEVEL = Pattern.compile("(?i)not allowed for (read|write) consistency level");

    private static final Set<ConsistencyLevel> OF_ONE_REPLICA =
            Set.of(ConsistencyLevel.ONE, ConsistencyLevel.LOCAL_ONE);

    private final Role role;
    private final Set<ConsistencyLevel> refusedLevels = ConcurrentHashMap.newKeySet();
    private volatile ReadLimits limits;

    Guardrails(Role role, Store settings) {
        this.role = role;
        this.limits = ReadLimits.DEFAULT.atMost(settings.maxInPartitions(), settings.maxInProduct(), ANY);
    }

    /** Whether a store refused a statement for the number of its IN values. */
    public static boolean refusedIn(Throwable error) {
        return stated(PARTITIONS, error).isPresent() || stated(PRODUCT, error).isPresent();
    }

    ReadLimits limits() {
        return limits;
    }

    /** Takes in whatever limit a failure states. */
    synchronized void learn(Throwable error) {
        ReadLimits before = limits;
        ReadLimits after = before.atMost(
                stated(PARTITIONS, error).orElse(ANY),
                stated(PRODUCT, error).orElse(ANY),
                stated(PAGE, error).orElse(ANY));
        limits = after;
        if (!after.equals(before)) {
            LOG.info(
                    "The {} store has a guardrail, which Dateline keeps to from now on: {}",
                    role,
                    refusals(error).findFirst().orElseThrow());
        }
    }

    /** Whether the store refused a page of this many rows, and would take a smaller one. */
    static boolean refusedPage(Throwable error, int rows) {
        return stated(PAGE, error).orElse(ANY) < rows;
    }

    /** Notes that the store refused a control statement's level. False unless a stronger one can take its place. */
    boolean learnLevel(Throwable error, Statement<?> sent) {
        ConsistencyLevel level = sent.getConsistencyLevel();
        if (level == null || !OF_ONE_REPLICA.contains(level) || refusals(error).noneMatch(LEVEL.asPredicate())) {
            return false;
        }
        refusedLevels.add(level);
        return true;
    }

    /** A control statement at a level that the store has not refused. */
    Statement<?> atAllowedLevel(Statement<?> statement) {
        ConsistencyLevel level = statement.getConsistencyLevel();
        return level != null && refusedLevels.contains(level)
                ? statement.setConsistencyLevel(ConsistencyLevel.LOCAL_QUORUM)
                : statement;
    }

    private static Pattern limit(String wordings) {
        return Pattern.compile("(?i)(?:" + wordings + ") ([1-9]\\d{0,8})\\b");
    }

    private static OptionalInt stated(Pattern wording, Throwable error) {
        return refusals(error)
                .map(wording::matcher)
                .filter(Matcher::find)
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .min();
    }

    /** ScyllaDB refuses with a server error, which the driver tries on every node. */
    private static Stream<String> refusals(@Nullable Throwable error) {
        if (error instanceof StoreException) {
            return refusals(error.getCause());
        } else if (error instanceof AllNodesFailedException all) {
            return all.getAllErrors().values().stream().flatMap(List::stream).flatMap(Guardrails::refusals);
        }
        return error instanceof InvalidQueryException || error instanceof ServerError
                ? Stream.ofNullable(error.getMessage())
                : Stream.empty();
    }
}
