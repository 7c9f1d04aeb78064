package io.dateline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.detach.AttachmentPoint;
import com.datastax.oss.driver.api.core.metadata.schema.ColumnMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import io.dateline.testkit.Cql.Relation;
import io.dateline.testkit.Tokens.Token;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One read or write of an application's table, with its values in serialized form, whether they were bound or literal.
 *
 * @param statement null while the CQL is only being prepared; every marker then has an empty value
 */
record Operation(Cql cql, TableMetadata table, @Nullable Statement<?> statement, AttachmentPoint driver) {
    String tableName() {
        return table.getKeyspace().asInternal() + "." + table.getName().asInternal();
    }

    Collection<ColumnMetadata> clusteringKey() {
        return table.getClusteringColumns().keySet();
    }

    Optional<ColumnMetadata> column(String name) {
        return table.getColumn(CqlIdentifier.fromInternal(name));
    }

    /** The values to which the statement fixes these key columns, or nothing if it leaves one open. */
    Optional<List<ByteBuffer>> key(Collection<ColumnMetadata> columns) {
        List<Relation> relations = cql.is("insert") ? cql.assignments() : cql.conditions();
        List<ByteBuffer> key = new ArrayList<>();
        for (ColumnMetadata column : columns) {
            relations.stream()
                    .filter(relation -> relation.operator().equals("=") && isOn(relation, List.of(column)))
                    .findFirst()
                    .ifPresent(relation -> key.add(bytes(relation.term(), column.getType())));
        }
        return key.size() == columns.size() ? Optional.of(key) : Optional.empty();
    }

    long keyBytes(Collection<ColumnMetadata> columns, int overheadOfEach) {
        return key(columns).orElse(List.of()).stream()
                .mapToLong(value -> value.remaining() + overheadOfEach)
                .sum();
    }

    boolean isOneRow() {
        return key(table.getPrimaryKey()).isPresent();
    }

    boolean isRangeDelete() {
        return cql.is("delete from") && !isOneRow();
    }

    /** The product of the IN lists on these columns. */
    long combinations(Collection<ColumnMetadata> columns) {
        double product = 1;
        for (Relation relation : cql.conditions()) {
            if (relation.isIn() && isOn(relation, columns)) {
                product *= listLength(relation.term());
            }
        }
        return (long) product; // saturates
    }

    /** The size of the key and values written. Cells already in the row are not counted. */
    long bytesWritten() {
        return Stream.concat(cql.assignments().stream(), cql.conditions().stream())
                .mapToLong(relation -> bytes(
                                relation.term(),
                                column(relation.column())
                                        .map(ColumnMetadata::getType)
                                        .orElse(DataTypes.TEXT))
                        .remaining())
                .sum();
    }

    List<ColumnMetadata> regularColumnsWritten() {
        return cql.assignments().stream()
                .flatMap(relation -> column(relation.column()).stream())
                .filter(column -> !table.getPrimaryKey().contains(column))
                .toList();
    }

    /** The value of USING TIMESTAMP, in microseconds. */
    OptionalLong timestamp() {
        return cql.using("timestamp").stream()
                .map(term -> bytes(term, DataTypes.BIGINT))
                .filter(bytes -> bytes.remaining() == Long.BYTES)
                .mapToLong(bytes -> bytes.getLong(bytes.position()))
                .findFirst();
    }

    /** A query for the number of rows that the WHERE clause matches. */
    SimpleStatement countRows() {
        Tokens where = cql.where();
        StringBuilder text = new StringBuilder("SELECT count(*) FROM %s.%s WHERE "
                .formatted(table.getKeyspace().asCql(true), table.getName().asCql(true)));
        List<Object> values = new ArrayList<>();
        int copied = where.get(0).start();
        for (Token token : where.list()) {
            text.append(where.source(), copied, token.start()).append(token.isMarker() ? "?" : token.text());
            copied = token.end();
            if (token.isMarker()) {
                values.add(bound(token));
            }
        }
        return SimpleStatement.newInstance(text.toString(), values.toArray());
    }

    private static boolean isOn(Relation relation, Collection<ColumnMetadata> columns) {
        return columns.stream().anyMatch(column -> column.getName().asInternal().equals(relation.column()));
    }

    private int listLength(Tokens list) {
        if (!list.get(0).isMarker()) {
            return list.inside().split(",").size();
        }
        ByteBuffer bytes = bound(list.get(0));
        return bytes.remaining() < Integer.BYTES ? 0 : bytes.getInt(bytes.position());
    }

    private ByteBuffer bytes(Tokens term, DataType type) {
        if (term.list().stream().anyMatch(Token::isMarker)) {
            List<ByteBuffer> values = term.list().stream()
                    .filter(Token::isMarker)
                    .map(this::bound)
                    .toList();
            ByteBuffer all = ByteBuffer.allocate(
                    values.stream().mapToInt(ByteBuffer::remaining).sum());
            values.forEach(value -> all.put(value.duplicate()));
            return all.flip();
        }
        try {
            TypeCodec<Object> codec = driver.getCodecRegistry().codecFor(type);
            return orEmpty(codec.encode(codec.parse(term.text()), driver.getProtocolVersion()));
        } catch (IllegalArgumentException notALiteral) {
            // Only Cassandra can evaluate a function call or an expression; its text stands in for its value.
            return UTF_8.encode(term.text());
        }
    }

    private ByteBuffer bound(Token marker) {
        return bound(statement, marker, driver);
    }

    /** A marker's serialized value; empty if it is null, unset or missing. */
    static ByteBuffer bound(@Nullable Statement<?> statement, Token marker, AttachmentPoint driver) {
        if (statement instanceof BoundStatement bound) {
            return orEmpty(bound.getBytesUnsafe(marker.marker()));
        }
        Object value = null;
        if (statement instanceof SimpleStatement simple) {
            value = marker.marker() < simple.getPositionalValues().size()
                    ? simple.getPositionalValues().get(marker.marker())
                    : simple.getNamedValues().get(CqlIdentifier.fromInternal(marker.name()));
        }
        return orEmpty(
                value == null
                        ? null
                        : driver.getCodecRegistry().codecFor(value).encode(value, driver.getProtocolVersion()));
    }

    private static ByteBuffer orEmpty(@Nullable ByteBuffer bytes) {
        return bytes == null ? ByteBuffer.allocate(0) : bytes;
    }
}
