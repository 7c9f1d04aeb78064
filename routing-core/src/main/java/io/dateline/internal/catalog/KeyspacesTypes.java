package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.type.CustomType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Schema;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.store.StoreClient;
import java.util.List;
import java.util.Optional;

/** What Amazon Keyspaces cannot do with types: it has no duration or vector, and never changes a UDT. Other stores pass. */
record KeyspacesTypes(StoreClient store) {

    boolean canHold(Schema.Column column) {
        return !store.capabilities().isKeyspaces() || exists(column.type());
    }

    boolean canRun(String statement) {
        return !store.capabilities().isKeyspaces() || !statement.startsWith("ALTER TYPE ");
    }

    /** Why the store cannot have these columns, given the statements that its types would need. */
    Optional<String> obstacle(Schema schema, List<String> typeChanges) {
        return schema.columns().stream()
                .filter(column -> !canHold(column))
                .findFirst()
                .map(column ->
                        ("the column %s is of type %s, and Amazon Keyspaces has no duration, vector or custom type. Move its "
                                        + "values to a column of another type in legacy and drop it there, or choose another target.")
                                .formatted(column.name(), column.type().asCql(true, true)))
                .or(() -> typeChanges.stream()
                        .filter(change -> !canRun(change))
                        .findFirst()
                        .map(change ->
                                ("the target needs %s, and Amazon Keyspaces cannot alter a type. Rebuild every target table that "
                                                + "uses the type, and drop the type too once they are dropped. For each: %s")
                                        .formatted(change, TableChanges.REBUILD)));
    }

    /** The driver's vector type is a custom type too. */
    private static boolean exists(DataType type) {
        return !type.equals(DataTypes.DURATION)
                && !(type instanceof CustomType)
                && CqlValues.partTypes(type).stream().allMatch(KeyspacesTypes::exists);
    }
}
