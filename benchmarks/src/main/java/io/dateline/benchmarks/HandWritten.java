package io.dateline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.benchmarks.app.Position;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Driver code written for each one query on Dateline's layout: prepared, asynchronous, mapped by index, and fetching no
 * column that it knows. It shares no code with Dateline, so it also proves that the documented layout is enough.
 */
final class HandWritten {
    static final int BUCKETS = 10;

    private static final String CELLS = "at, vehicle, lat, lon, speed";
    private static final int BATCH_ROWS = 100;
    private static final int IN_FLIGHT = 64;
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(HandWritten::newSha256);
    private static final Comparator<Row> NEWEST_FIRST = (a, b) -> Long.compare(millis(b), millis(a));

    private final CqlSession session;
    private final Map<String, Map<YearMonth, PreparedStatement>> prepared = new ConcurrentHashMap<>();

    HandWritten(CqlSession session) {
        this.session = session;
    }

    Optional<Position> point(long account, Instant at) {
        PreparedStatement select =
                prepare("SELECT " + CELLS + " FROM %s WHERE account = ? AND dateline_bucket = ? AND at = ?", month(at));
        return Optional.ofNullable(session.execute(select.bind(account, bucket(at.toEpochMilli()), at))
                        .one())
                .map(row -> position(account, row));
    }

    /** Bets that the newest month has the rows, and no bucket more than 25 of them. */
    List<Position> newest100(long account, Instant before) {
        PreparedStatement select = prepare(
                "SELECT " + CELLS + " FROM %s WHERE account = ? AND dateline_bucket = ? AND at < ? LIMIT 25",
                month(before));
        List<Row> rows = rows(eachBucket(bucket -> select.bind(account, bucket, before)));
        rows.sort(NEWEST_FIRST);
        return rows.stream().limit(100).map(row -> position(account, row)).toList();
    }

    List<Position> range(long account, Instant from, Instant to) {
        List<List<CompletableFuture<AsyncResultSet>>> months = new ArrayList<>();
        for (YearMonth month = month(to); !month.isBefore(month(from)); month = month.minusMonths(1)) {
            PreparedStatement select = prepare(
                    "SELECT " + CELLS + " FROM %s WHERE account = ? AND dateline_bucket = ? AND at >= ?", month);
            months.add(eachBucket(bucket -> select.bind(account, bucket, from)));
        }
        List<Position> positions = new ArrayList<>();
        for (List<CompletableFuture<AsyncResultSet>> month : months) {
            List<Row> rows = rows(month);
            // The sort finds the ten sorted runs, and merges them.
            rows.sort(NEWEST_FIRST);
            rows.forEach(row -> positions.add(position(account, row)));
        }
        return positions;
    }

    double averageSpeed(long account, Instant from, Instant to) {
        List<CompletableFuture<AsyncResultSet>> pages = new ArrayList<>();
        for (YearMonth month = month(from); !month.isAfter(month(to)); month = month.plusMonths(1)) {
            PreparedStatement select = prepare("SELECT speed FROM %s WHERE account = ? AND dateline_bucket = ?", month);
            pages.addAll(eachBucket(bucket -> select.bind(account, bucket)));
        }
        double sum = 0;
        long count = 0;
        for (CompletableFuture<AsyncResultSet> page : pages) {
            for (Row row : rows(List.of(page))) {
                sum += row.getDouble(0);
                count++;
            }
        }
        return sum / count;
    }

    List<Position> accounts(List<Long> accounts, YearMonth month) {
        PreparedStatement select =
                prepare("SELECT " + CELLS + ", account FROM %s WHERE account IN ? AND dateline_bucket = ?", month);
        List<CompletableFuture<AsyncResultSet>> pages = new ArrayList<>();
        for (int i = 0; i < accounts.size(); i += 100) {
            List<Long> hundred = accounts.subList(i, Math.min(i + 100, accounts.size()));
            pages.addAll(eachBucket(bucket -> select.bind(hundred, bucket)));
        }
        return rows(pages).stream()
                .sorted(Comparator.<Row>comparingLong(row -> row.getLong(5)).thenComparing(NEWEST_FIRST))
                .map(row -> position(row.getLong(5), row))
                .toList();
    }

    void save(List<Position> positions) {
        HandInserts inserts = new HandInserts(month -> prepare(
                "INSERT INTO %s (dateline_bucket, account, " + CELLS + ") VALUES (?, ?, ?, ?, ?, ?, ?)", month));
        for (Position p : positions) {
            inserts.add(
                    p.account(),
                    HandInserts.bigint(p.at().toEpochMilli()),
                    ByteBuffer.wrap(p.vehicle().getBytes(UTF_8)),
                    ByteBuffer.allocate(8).putDouble(0, p.lat()),
                    ByteBuffer.allocate(8).putDouble(0, p.lon()),
                    ByteBuffer.allocate(8).putDouble(0, p.speed()));
        }
        inserts.send(session);
    }

    /** Fills a plain table with one account's rows. */
    static void load(CqlSession session, String table, List<Position> positions) {
        PreparedStatement insert =
                session.prepare("INSERT INTO " + table + " (account, " + CELLS + ") VALUES (?, ?, ?, ?, ?, ?)");
        sendInBatches(
                session,
                List.of(positions.stream()
                        .<BatchableStatement<?>>map(
                                p -> insert.bind(p.account(), p.at(), p.vehicle(), p.lat(), p.lon(), p.speed()))
                        .toList()));
    }

    static void sendInBatches(CqlSession session, Collection<List<BatchableStatement<?>>> partitions) {
        Semaphore permits = new Semaphore(IN_FLIGHT);
        List<CompletableFuture<?>> sent = new ArrayList<>();
        for (List<BatchableStatement<?>> rows : partitions) {
            for (int i = 0; i < rows.size(); i += BATCH_ROWS) {
                permits.acquireUninterruptibly();
                sent.add(session.executeAsync(BatchStatement.newInstance(
                                BatchType.UNLOGGED, rows.subList(i, Math.min(i + BATCH_ROWS, rows.size()))))
                        .whenComplete((done, error) -> permits.release())
                        .toCompletableFuture());
            }
        }
        sent.forEach(CompletableFuture::join);
    }

    PreparedStatement prepare(String cql, YearMonth month) {
        return prepared.computeIfAbsent(cql, absent -> new ConcurrentHashMap<>())
                .computeIfAbsent(
                        month,
                        absent -> session.prepare(
                                cql.replace("%s", "position_" + month.toString().replace('-', '_'))));
    }

    static YearMonth month(Instant at) {
        return YearMonth.from(LocalDate.ofInstant(at, ZoneOffset.UTC));
    }

    static int bucket(long millis) {
        byte[] key = ByteBuffer.allocate(12).putInt(8).putLong(millis).array();
        return Integer.remainderUnsigned(
                ByteBuffer.wrap(SHA_256.get().digest(key)).getInt(), BUCKETS);
    }

    private static MessageDigest newSha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    private List<CompletableFuture<AsyncResultSet>> eachBucket(IntFunction<BoundStatement> select) {
        return IntStream.range(0, BUCKETS)
                .mapToObj(bucket -> session.executeAsync(select.apply(bucket)).toCompletableFuture())
                .toList();
    }

    private static List<Row> rows(List<CompletableFuture<AsyncResultSet>> firstPages) {
        List<Row> rows = new ArrayList<>();
        for (CompletableFuture<AsyncResultSet> first : firstPages) {
            AsyncResultSet page = first.join();
            page.currentPage().forEach(rows::add);
            while (page.hasMorePages()) {
                page = page.fetchNextPage().toCompletableFuture().join();
                page.currentPage().forEach(rows::add);
            }
        }
        return rows;
    }

    private static long millis(Row row) {
        ByteBuffer at = requireNonNull(row.getBytesUnsafe(0));
        return at.getLong(at.position());
    }

    private static Position position(long account, Row row) {
        return new Position(
                account,
                Instant.ofEpochMilli(millis(row)),
                requireNonNull(row.getString(1)),
                row.getDouble(2),
                row.getDouble(3),
                row.getDouble(4));
    }
}
