package io.dateline.spring.internal.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.InvalidRequestException;
import io.dateline.Page;
import io.dateline.Query;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.query.CassandraPageRequest;
import org.springframework.data.cassandra.core.query.CassandraScrollPosition;
import org.springframework.data.domain.OffsetScrollPosition;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Window;

/**
 * A request for one page in Spring's terms, and the way back to them.
 *
 * @param skipped how many rows come before the page
 * @param cursor stands for the skipped rows, so that they need not be read
 */
record Paging(long skipped, @Nullable String cursor, int size) {
    /** The first byte of a paging state; then come {@code skipped} and the cursor's text. */
    private static final byte FORMAT = (byte) 0xD1;

    static Paging of(Pageable pageable) {
        ByteBuffer state = pageable instanceof CassandraPageRequest request ? request.getPagingState() : null;
        return state == null
                ? new Paging(pageable.getOffset(), null, pageable.getPageSize())
                : decode(state, pageable.getPageSize());
    }

    static Paging of(@Nullable ScrollPosition position, int size) {
        if (position == null || position.isInitial()) {
            return new Paging(0, null, size);
        }
        if (position instanceof CassandraScrollPosition scrolled) {
            return decode(scrolled.getPagingState(), size);
        }
        if (position instanceof OffsetScrollPosition offset) {
            return new Paging(offset.getOffset() + 1, null, size);
        }
        throw new InvalidRequestException("A keyset position cannot be routed. Use a position from an earlier window.");
    }

    private static Paging decode(ByteBuffer state, int size) {
        ByteBuffer bytes = state.duplicate();
        long skipped = bytes.remaining() > 1 + Long.BYTES && bytes.get() == FORMAT ? bytes.getLong() : -1;
        String cursor = UTF_8.decode(bytes).toString();
        if (skipped < 0 || cursor.isBlank()) {
            throw new InvalidRequestException(
                    "The paging state did not come from a routed repository. Start again from the first page.");
        }
        return new Paging(skipped, cursor, size);
    }

    /** The query for this page, of a result that ends after {@code total} rows. */
    Query apply(Query query, long total) {
        Query limited = query.limit((int) Math.max(0, Math.min(size, total - skipped)));
        return cursor == null ? limited.offset(skipped) : limited.after(cursor);
    }

    <R> Slice<R> slice(List<R> items, Page<Row> page, Pageable pageable, long total) {
        boolean more = hasNext(page, total);
        return new SliceImpl<>(
                items, CassandraPageRequest.of(pageable, more ? state(page, items.size() - 1) : null), more);
    }

    <R> Window<R> window(List<R> items, Page<Row> page, long total) {
        return Window.from(items, index -> CassandraScrollPosition.of(state(page, index)), hasNext(page, total));
    }

    private boolean hasNext(Page<Row> page, long total) {
        return page.hasNext() && skipped + page.items().size() < total;
    }

    private ByteBuffer state(Page<Row> page, int index) {
        byte[] text = page.cursorAt(index).getBytes(UTF_8);
        return ByteBuffer.allocate(1 + Long.BYTES + text.length)
                .put(FORMAT)
                .putLong(skipped + index + 1)
                .put(text)
                .flip();
    }
}
