package io.dateline.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Reads tables with plain CQL, so that stores are compared without the code under test. */
public final class Dump {
    private Dump() {}

    /** The selected columns of every row of the keyspace's tables whose names match, as sorted text. */
    public static List<String> of(CqlSession session, String tablePattern, String columns) {
        String keyspace = session.getKeyspace().orElseThrow().asInternal();
        List<String> rows = new ArrayList<>();
        for (Row table :
                session.execute("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", keyspace)) {
            if (table.getString(0).matches(tablePattern)) {
                session.execute("SELECT " + columns + " FROM " + table.getString(0))
                        .forEach(row -> rows.add(text(row)));
            }
        }
        Collections.sort(rows);
        return rows;
    }

    private static String text(Row row) {
        return IntStream.range(0, row.size())
                .mapToObj(i -> row.isNull(i) ? "null" : text(row.getObject(i)))
                .collect(joining("|"));
    }

    /** A blob is taken for compressed text. */
    private static String text(Object value) {
        if (value instanceof com.datastax.oss.driver.api.core.data.UdtValue udt) {
            return udt.getFormattedContents();
        }
        if (!(value instanceof ByteBuffer blob)) {
            return value.toString();
        }
        byte[] bytes = new byte[blob.remaining()];
        blob.duplicate().get(bytes);
        boolean frame = bytes.length > 4 && ByteBuffer.wrap(bytes).getInt() == 0x28B52FFD;
        return new String(frame ? com.github.luben.zstd.Zstd.decompress(bytes) : bytes, UTF_8);
    }
}
