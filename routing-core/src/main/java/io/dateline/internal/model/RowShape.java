package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.detach.AttachmentPoint;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The named, typed columns of a result, which presents serialized values as the driver's {@link Row}. */
public final class RowShape implements ColumnDefinitions {
    private static final CqlIdentifier ROUTED = CqlIdentifier.fromInternal("routed");

    private final List<ColumnDefinition> columns;
    private final List<String> names;
    private final CodecRegistry codecs;
    private final List<TypeCodec<Object>> usualCodecs;

    public RowShape(String table, List<String> names, List<DataType> types, CodecRegistry codecs) {
        CqlIdentifier tableId = CqlIdentifier.fromInternal(table);
        this.names = List.copyOf(names);
        this.columns = IntStream.range(0, names.size())
                .<ColumnDefinition>mapToObj(
                        i -> new ResultColumn(ROUTED, tableId, CqlIdentifier.fromInternal(names.get(i)), types.get(i)))
                .toList();
        this.codecs = codecs;
        this.usualCodecs =
                types.stream().<TypeCodec<Object>>map(codecs::codecFor).toList();
    }

    public Row row(@Nullable ByteBuffer[] values) {
        return new ResultRow(this, values, codecs);
    }

    @Nullable
    Object decode(int column, @Nullable ByteBuffer value) {
        return usualCodecs.get(column).decode(value, CqlValues.PROTOCOL);
    }

    /** Finds a name as it is spelled or, failing that, in any letter case; -1 if it is absent or ambiguous. */
    public static int find(List<String> names, String name) {
        int exact = names.indexOf(name);
        if (exact >= 0) {
            return exact;
        }
        int[] similar = IntStream.range(0, names.size())
                .filter(i -> names.get(i).equalsIgnoreCase(name))
                .toArray();
        return similar.length == 1 ? similar[0] : -1;
    }

    @Override
    public int size() {
        return columns.size();
    }

    @Override
    public ColumnDefinition get(int i) {
        return columns.get(i);
    }

    @Override
    public boolean contains(String name) {
        return firstIndexOf(name) >= 0;
    }

    @Override
    public boolean contains(CqlIdentifier id) {
        return firstIndexOf(id) >= 0;
    }

    @Override
    public int firstIndexOf(String name) {
        return name.startsWith("\"") ? firstIndexOf(CqlIdentifier.fromCql(name)) : find(names, name);
    }

    @Override
    public int firstIndexOf(CqlIdentifier id) {
        return names.indexOf(id.asInternal());
    }

    @Override
    public Iterator<ColumnDefinition> iterator() {
        return columns.iterator();
    }

    @Override
    public boolean isDetached() {
        return false;
    }

    @Override
    public void attach(AttachmentPoint attachmentPoint) {}
}
