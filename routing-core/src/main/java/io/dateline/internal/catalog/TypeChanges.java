package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.VectorType;
import io.dateline.Schema;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.CqlValues;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the UDT fields that were renamed in legacy and not yet in the target, where fields correspond by name. */
final class TypeChanges {
    private final String keyspace;
    private final Map<String, List<Integer>> positions = new TreeMap<>();
    private final List<String> renames = new ArrayList<>();
    private final Set<CqlIdentifier> misnamed = new HashSet<>();
    private @Nullable String doubt;

    /** Takes {@link SchemaRecord#fields}. */
    TypeChanges(Schema schema, KeyspaceMetadata target, Map<String, List<Integer>> recorded) {
        this.keyspace = target.getName().asInternal();
        for (UserDefinedType type : Ddl.userTypes(schema)) {
            target.getUserDefinedType(type.getName()).ifPresent(held -> {
                List<Integer> known = recorded.get(type.getName().asInternal());
                if (known == null) {
                    firstLook(type, held);
                } else {
                    compare(type, held, known);
                }
            });
        }
    }

    /** What {@link SchemaRecord#fields} should now be. */
    Map<String, List<Integer>> positions() {
        return positions;
    }

    List<String> renames() {
        return renames;
    }

    /** A question for the operator, which must be answered before any field is added. */
    Optional<String> doubt() {
        return Optional.ofNullable(doubt);
    }

    /** Whether values of a type would be put in the wrong fields until the renames are made. */
    boolean affects(DataType type) {
        return (type instanceof UserDefinedType udt && misnamed.contains(udt.getName()))
                || CqlValues.partTypes(type).stream().anyMatch(this::affects);
    }

    /** With no record, a field that has another name in the same place may have been renamed, or be another field. */
    private void firstLook(UserDefinedType type, UserDefinedType held) {
        List<CqlIdentifier> names = type.getFieldNames();
        List<CqlIdentifier> heldNames = held.getFieldNames();
        for (int i = 0; i < Math.min(names.size(), heldNames.size()); i++) {
            if (!heldNames.contains(names.get(i)) && !names.contains(heldNames.get(i)) && sameType(type, i, held, i)) {
                misnamed.add(type.getName());
                doubt = ("the target's type %s has the field %s where legacy's has %s. If that field was renamed, run "
                                + "this in the target: %s; If it is another field, run: %s;")
                        .formatted(
                                type.getName().asCql(true),
                                heldNames.get(i).asCql(true),
                                names.get(i).asCql(true),
                                rename(type, List.of(pair(heldNames.get(i), names.get(i)))),
                                Ddl.addField(keyspace, type, i));
                return;
            }
        }
        compare(type, held, List.of());
    }

    private void compare(UserDefinedType type, UserDefinedType held, List<Integer> known) {
        List<CqlIdentifier> names = type.getFieldNames();
        List<CqlIdentifier> heldNames = new ArrayList<>(held.getFieldNames());
        List<Integer> found = new ArrayList<>();
        List<String> pairs = new ArrayList<>();
        // A record that does not fit is of a type that has been dropped and made again.
        boolean fits = IntStream.range(0, Math.min(known.size(), names.size()))
                .allMatch(i -> known.get(i) < heldNames.size() && sameType(type, i, held, known.get(i)));
        for (int i = 0; i < names.size(); i++) {
            int position = fits && i < known.size() ? known.get(i) : heldNames.indexOf(names.get(i));
            if (position < 0) {
                break;
            }
            found.add(position);
            if (!heldNames.get(position).equals(names.get(i))) {
                pairs.add(pair(heldNames.get(position), names.get(i)));
                heldNames.set(position, names.get(i));
            }
        }
        positions.put(type.getName().asInternal(), fits && known.size() > found.size() ? known : found);
        if (!pairs.isEmpty()) {
            misnamed.add(type.getName());
            renames.add(rename(type, pairs));
        }
    }

    /** One statement takes them all, so that two fields can change places. */
    private String rename(UserDefinedType type, List<String> pairs) {
        return "ALTER TYPE " + Ddl.qualified(keyspace, type.getName().asInternal()) + " RENAME "
                + String.join(" AND ", pairs);
    }

    private static String pair(CqlIdentifier from, CqlIdentifier to) {
        return from.asCql(false) + " TO " + to.asCql(false);
    }

    private static boolean sameType(UserDefinedType type, int field, UserDefinedType other, int otherField) {
        return alike(type.getFieldTypes().get(field), other.getFieldTypes().get(otherField));
    }

    /** UDTs are alike if they have one name, whatever their keyspaces and fields. */
    static boolean alike(DataType one, DataType other) {
        if (one instanceof UserDefinedType udt && other instanceof UserDefinedType otherUdt) {
            return udt.getName().equals(otherUdt.getName());
        } else if (CqlValues.isVector(one) && CqlValues.isVector(other)) {
            return ((VectorType) one).getDimensions() == ((VectorType) other).getDimensions()
                    && alike(((VectorType) one).getElementType(), ((VectorType) other).getElementType());
        }
        List<DataType> parts = CqlValues.partTypes(one);
        List<DataType> otherParts = CqlValues.partTypes(other);
        return parts.isEmpty()
                ? one.equals(other)
                : one.getProtocolCode() == other.getProtocolCode()
                        && parts.size() == otherParts.size()
                        && IntStream.range(0, parts.size()).allMatch(i -> alike(parts.get(i), otherParts.get(i)));
    }
}
