package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.detach.AttachmentPoint;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A row of a result. Like the driver's own, it decodes a value each time that it is asked for. */
final class ResultRow implements Row {
    private final RowShape shape;
    private final @Nullable ByteBuffer[] values;
    private final CodecRegistry codecs;

    ResultRow(RowShape shape, @Nullable ByteBuffer[] values, CodecRegistry codecs) {
        this.shape = shape;
        this.values = values;
        this.codecs = codecs;
    }

    @Override
    public ColumnDefinitions getColumnDefinitions() {
        return shape;
    }

    @Override
    public int size() {
        return values.length;
    }

    @Override
    public @Nullable ByteBuffer getBytesUnsafe(int i) {
        return values[i];
    }

    @Override
    public @Nullable Object getObject(int i) {
        return shape.decode(i, values[i]);
    }

    @Override
    public DataType getType(int i) {
        return shape.get(i).getType();
    }

    @Override
    public DataType getType(String name) {
        return getType(firstIndexOf(name));
    }

    @Override
    public DataType getType(CqlIdentifier id) {
        return getType(firstIndexOf(id));
    }

    @Override
    public int firstIndexOf(String name) {
        return present(shape.firstIndexOf(name), name);
    }

    @Override
    public int firstIndexOf(CqlIdentifier id) {
        return present(shape.firstIndexOf(id), id);
    }

    @Override
    public CodecRegistry codecRegistry() {
        return codecs;
    }

    @Override
    public ProtocolVersion protocolVersion() {
        return CqlValues.PROTOCOL;
    }

    @Override
    public boolean isDetached() {
        return false;
    }

    @Override
    public void attach(AttachmentPoint attachmentPoint) {}

    private static int present(int index, Object name) {
        if (index < 0) {
            throw new IllegalArgumentException(name + " is not a column of this result");
        }
        return index;
    }
}
