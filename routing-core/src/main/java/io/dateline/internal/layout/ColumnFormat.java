package io.dateline.internal.layout;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Limits;
import io.dateline.internal.model.CompositeTypes;
import io.dateline.internal.model.CqlValues;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one physical column differs from the logical one. */
sealed interface ColumnFormat {

    @Nullable
    ByteBuffer toStored(ByteBuffer value) throws IOException;

    @Nullable
    ByteBuffer toLogical(ByteBuffer stored) throws IOException;

    /** Empty if the physical type cannot hold the logical one. */
    static Optional<ColumnFormat> between(DataType logical, DataType physical, Limits limits) {
        if (CqlValues.isText(logical) && physical.equals(DataTypes.BLOB)) {
            return Optional.of(new Compressed(limits.maxDecompressedBytes()));
        }
        if (!CompositeTypes.holds(physical, logical)
                || (CqlValues.isMultiCell(physical) && !CqlValues.isMultiCell(logical))) {
            return Optional.empty();
        }
        boolean frozen = CqlValues.isMultiCell(logical) && !CqlValues.isMultiCell(physical);
        boolean rearranged = !CompositeTypes.sameFields(logical, physical);
        return Optional.of(frozen || rearranged ? new Composite(logical, physical, rearranged) : Same.INSTANCE);
    }

    enum Same implements ColumnFormat {
        INSTANCE;

        @Override
        public ByteBuffer toStored(ByteBuffer value) {
            return value;
        }

        @Override
        public ByteBuffer toLogical(ByteBuffer stored) {
            return stored;
        }
    }

    record Compressed(int maxBytes) implements ColumnFormat {
        /** Refuses what could not be read back. */
        @Override
        public ByteBuffer toStored(ByteBuffer value) throws IOException {
            if (value.remaining() > maxBytes) {
                throw new IOException(Compression.tooLarge(maxBytes));
            }
            return Compression.compress(value);
        }

        @Override
        public ByteBuffer toLogical(ByteBuffer stored) throws IOException {
            return Compression.expand(stored, maxBytes);
        }
    }

    /**
     * A collection or UDT that is frozen only in this table, so that empty must be stored as null, or whose UDTs have
     * their fields in another order.
     */
    record Composite(DataType logical, DataType physical, boolean rearranged) implements ColumnFormat {
        @Override
        public @Nullable ByteBuffer toStored(ByteBuffer value) {
            if (CqlValues.readsAsNull(logical, value)) {
                return null;
            }
            return rearranged ? CompositeTypes.convert(value, logical, physical) : value;
        }

        @Override
        public @Nullable ByteBuffer toLogical(ByteBuffer stored) {
            ByteBuffer value = rearranged ? CompositeTypes.convert(stored, physical, logical) : stored;
            return CqlValues.readsAsNull(logical, value) ? null : value;
        }
    }
}
