package io.dateline.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.InvalidRequestException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Names the account of a partition. An account is known by one canonical text, which routes store and cohorts hash. In
 * a table with no account, each partition counts as one, so that cohorts still divide the table.
 */
public final class Accounts {
    private static final Set<DataType> WHOLE_NUMBERS =
            Set.of(DataTypes.TINYINT, DataTypes.SMALLINT, DataTypes.INT, DataTypes.BIGINT, DataTypes.VARINT);

    /** The types whose values each have one text and one serialized form. */
    private static final Set<DataType> EXACT = Set.of(
            DataTypes.TEXT,
            DataTypes.TINYINT,
            DataTypes.SMALLINT,
            DataTypes.INT,
            DataTypes.BIGINT,
            DataTypes.UUID,
            DataTypes.TIMEUUID,
            DataTypes.ASCII);

    private final String table;
    private final Function<PartitionKey, String> ofPartition;
    private final @Nullable UnaryOperator<String> canonical;
    private final @Nullable DataType keyType;

    private Accounts(
            String table,
            Function<PartitionKey, String> ofPartition,
            @Nullable UnaryOperator<String> canonical,
            @Nullable DataType keyType) {
        this.keyType = keyType;
        this.table = table;
        this.ofPartition = ofPartition;
        this.canonical = canonical;
    }

    static Accounts none(String table) {
        return new Accounts(
                table, key -> HexFormat.of().formatHex(CqlValues.bytes(CqlValues.pack(key.values()))), null, null);
    }

    static Accounts byColumn(String table, int column, DataType type, boolean isWholeKey) {
        return new Accounts(
                table,
                key -> text(type, key.get(column)),
                typed -> canonical(table, type, typed),
                isWholeKey && EXACT.contains(type) ? type : null);
    }

    static Accounts byFunction(String table, RowShape partitionKey, Function<Row, String> function) {
        return new Accounts(
                table,
                key -> requireNonNull(
                        function.apply(partitionKey.row(key.toArray())),
                        () -> "The account function of table " + table + " returned null"),
                UnaryOperator.identity(),
                null);
    }

    public String of(PartitionKey partitionKey) {
        return ofPartition.apply(partitionKey);
    }

    /** The one partition of a canonical account; empty if the account does not tell which partitions are its own. */
    public Optional<PartitionKey> partitionOf(String account) {
        if (keyType == null || account.isEmpty()) {
            return Optional.empty();
        }
        TypeCodec<Object> codec = CodecRegistry.DEFAULT.codecFor(keyType);
        ByteBuffer value = CqlValues.isText(keyType)
                ? UTF_8.encode(account)
                : CqlValues.encode(codec, requireNonNull(codec.parse(account)));
        boolean storable = !keyType.equals(DataTypes.ASCII) || value.remaining() == account.length();
        return storable ? Optional.of(new PartitionKey(List.of(value))) : Optional.empty();
    }

    /** The canonical text of an account as a person typed it. */
    public String parse(String typed) {
        if (canonical == null) {
            throw new InvalidRequestException(
                    table, "it has no account, so '%s' cannot be routed. Name its account column.".formatted(typed));
        }
        return canonical.apply(typed.strip());
    }

    private static String canonical(String table, DataType type, String typed) {
        if (CqlValues.isText(type)) {
            return typed;
        }
        TypeCodec<Object> codec = CodecRegistry.DEFAULT.codecFor(type);
        boolean quoted = Set.of(DataTypes.DATE, DataTypes.TIME, DataTypes.TIMESTAMP, DataTypes.INET)
                .contains(type);
        try {
            Object value = codec.parse(quoted && !typed.startsWith("'") ? "'" + typed + "'" : typed);
            if (value != null) {
                return text(type, CqlValues.encode(codec, value));
            }
        } catch (IllegalArgumentException e) {
            throw new InvalidRequestException(notAnAccount(table, type, typed), e);
        }
        throw new InvalidRequestException(notAnAccount(table, type, typed));
    }

    private static String notAnAccount(String table, DataType type, String typed) {
        return "Table %s: '%s' is not an account, since accounts are of type %s."
                .formatted(table, typed, type.asCql(false, true));
    }

    private static String text(DataType type, ByteBuffer value) {
        if (CqlValues.isText(type)) {
            return CqlValues.text(value);
        }
        if (type.equals(DataTypes.TIMESTAMP) || WHOLE_NUMBERS.contains(type)) {
            // The driver would format a timestamp in the JVM's zone.
            return String.valueOf(CqlValues.decode(type, value));
        }
        return CqlValues.format(type, CqlValues.canonical(type, value)).replace("'", "");
    }
}
