package io.dateline.internal.layout;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.Limits;
import io.dateline.internal.model.CqlValues;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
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
        if (!Composite.holds(physical, logical)
                || (CqlValues.isMultiCell(physical) && !CqlValues.isMultiCell(logical))) {
            return Optional.empty();
        }
        boolean frozen = CqlValues.isMultiCell(logical) && !CqlValues.isMultiCell(physical);
        boolean rearranged = !Composite.sameFields(logical, physical);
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
            return rearranged ? convert(value, logical, physical) : value;
        }

        @Override
        public @Nullable ByteBuffer toLogical(ByteBuffer stored) {
            ByteBuffer value = rearranged ? convert(stored, physical, logical) : stored;
            return CqlValues.readsAsNull(logical, value) ? null : value;
        }

        private static ByteBuffer convert(ByteBuffer value, DataType from, DataType to) {
            List<DataType> fromTypes = CqlValues.partTypes(from);
            List<DataType> toTypes = CqlValues.partTypes(to);
            if (fromTypes.isEmpty()) {
                return value;
            }
            List<@Nullable ByteBuffer> parts = CqlValues.split(from, value);
            List<@Nullable ByteBuffer> converted = new ArrayList<>();
            for (int i = 0; i < (CqlValues.isCollection(to) ? parts.size() : toTypes.size()); i++) {
                int source = counterpart(to, i, from);
                ByteBuffer part = source < 0 || source >= parts.size() ? null : parts.get(source);
                converted.add(
                        part == null
                                ? null
                                : convert(
                                        part,
                                        fromTypes.get(source % fromTypes.size()),
                                        toTypes.get(i % toTypes.size())));
            }
            return CqlValues.join(to, converted);
        }

        static boolean holds(DataType physical, DataType logical) {
            List<DataType> wanted = CqlValues.partTypes(logical);
            List<DataType> held = CqlValues.partTypes(physical);
            if (wanted.isEmpty() || physical.getProtocolCode() != logical.getProtocolCode()) {
                return physical.equals(logical);
            }
            return IntStream.range(0, wanted.size()).allMatch(i -> {
                int part = counterpart(logical, i, physical);
                return part >= 0 && part < held.size() && holds(held.get(part), wanted.get(i));
            });
        }

        static boolean sameFields(DataType logical, DataType physical) {
            List<DataType> wanted = CqlValues.partTypes(logical);
            List<DataType> held = CqlValues.partTypes(physical);
            return wanted.size() == held.size()
                    && IntStream.range(0, wanted.size())
                            .allMatch(i ->
                                    counterpart(logical, i, physical) == i && sameFields(wanted.get(i), held.get(i)));
        }

        /** UDT fields correspond by name, and all other parts by position. */
        private static int counterpart(DataType type, int part, DataType other) {
            return type instanceof UserDefinedType udt && other instanceof UserDefinedType otherUdt
                    ? otherUdt.getFieldNames().indexOf(udt.getFieldNames().get(part))
                    : part;
        }
    }
}
