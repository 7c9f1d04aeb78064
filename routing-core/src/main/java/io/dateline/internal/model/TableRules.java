package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.google.errorprone.annotations.FormatMethod;
import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Schema;
import io.dateline.Split;
import java.time.Period;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Resolves a table's settings against its schema, and refuses what cannot be routed. */
record TableRules(TableConfig spec, Schema schema, CodecRegistry codecs) {

    @Nullable
    TimeAxis time() {
        if (spec.time() == null) {
            return null;
        }
        int index = resolve("time", spec.time());
        Schema.Column column = schema.columns().get(index);
        if (!column.kind().isKey()) {
            throw problem(
                    "the time %s is outside the primary key, so an update could move a row to another store. Name "
                            + "a primary-key column, or leave the time out.",
                    column.name());
        }
        if (spec.timeUnit() != null && !column.type().equals(DataTypes.BIGINT)) {
            throw problem("time-unit applies only to a bigint, which %s is not. Remove it.", column.name());
        }
        return TimeAxis.of(index, column.type(), spec.timeUnit(), spec.zone())
                .orElseThrow(() -> problem(
                        "the time %s is %s. It must be a timestamp, date or timeuuid, or a bigint with time-unit set.",
                        column.name(), column.type().asCql(false, true)));
    }

    Accounts accounts() {
        List<Schema.Column> partitionKey = schema.partitionKey();
        List<String> names = partitionKey.stream().map(Schema.Column::name).toList();
        if (spec.accountFunction() != null) {
            if (spec.account() != null) {
                throw problem("it has both an account column and an account function. Keep one.");
            }
            List<DataType> types =
                    partitionKey.stream().map(Schema.Column::type).toList();
            return Accounts.byFunction(
                    spec.name(), new RowShape(spec.name(), names, types, codecs), spec.accountFunction());
        }
        if (spec.account() == null) {
            return Accounts.none(spec.name());
        }
        int index = resolve("account", spec.account());
        if (index >= partitionKey.size()) {
            throw problem("the account %s is outside the partition key. Name one of %s.", spec.account(), names);
        }
        return Accounts.byColumn(spec.name(), index, partitionKey.get(index).type(), partitionKey.size() == 1);
    }

    /** Takes the names of the columns that were ever dropped, which the settings may still list. */
    Set<Integer> compressed(Set<String> dropped) {
        Set<Integer> compressed = new HashSet<>();
        for (String name : spec.compressed()) {
            if (RowShape.find(names(), name) < 0 && RowShape.find(List.copyOf(dropped), name) >= 0) {
                continue;
            }
            int index = resolve("compressed column", name);
            Schema.Column column = schema.columns().get(index);
            if (column.kind().isKey() || !CqlValues.isText(column.type())) {
                throw problem("%s cannot be compressed. Only a text column outside the primary key can.", name);
            }
            compressed.add(index);
        }
        return Set.copyOf(compressed);
    }

    void checkLayouts(@Nullable TimeAxis time) {
        boolean timeDividesPartitions =
                time != null && time.column() >= schema.partitionKey().size();
        for (Layout layout : List.of(spec.legacy(), spec.target())) {
            if (layout.split() != Split.NONE && time == null) {
                throw problem("it is split by %s but has no time. Name its time, or remove the split.", layout.split());
            }
            if (layout.slot() != Layout.Slot.NONE && (layout.split() == Split.NONE || !timeDividesPartitions)) {
                throw problem("a slot needs a split, and a time in the clustering key. Add these, or remove the slot.");
            }
        }
        if (spec.upkeep().retention() != null && spec.target().split() == Split.NONE) {
            throw problem("retention drops whole periods, but the target is not split. Split it, or use a TTL.");
        }
        Period retention = spec.upkeep().retention();
        if (retention != null && (retention.isNegative() || retention.isZero())) {
            throw problem("retention must be positive, but is %s.", retention);
        }
        if (spec.supplied() != null && !spec.legacy().equals(Layout.PLAIN)) {
            throw problem("its legacy is supplied as code, and so has no layout. Remove the legacy settings.");
        }
        boolean divided = timeDividesPartitions
                || spec.target().buckets() > 1
                || spec.legacy().buckets() > 1;
        for (Schema.Column column : schema.columns()) {
            if (column.kind() == Schema.Kind.STATIC && spec.supplied() != null) {
                throw problem(
                        "%s is static, which the rows of a supplied legacy cannot be. Make it regular.", column.name());
            }
            if (column.kind() == Schema.Kind.STATIC && divided) {
                throw problem(
                        "%s is static, but a cutover, period or bucket would divide its partition. Move it to another "
                                + "table, or route without buckets and without a clustering time.",
                        column.name());
            }
        }
    }

    private int resolve(String what, String name) {
        int index = RowShape.find(names(), name);
        if (index < 0) {
            throw problem(
                    "the %s '%s' is not one of its columns, %s. Correct the name. If the column was renamed during a migration, rename it back.",
                    what, name, names());
        }
        return index;
    }

    private List<String> names() {
        return schema.columns().stream().map(Schema.Column::name).toList();
    }

    @FormatMethod
    private ConfigurationException problem(String format, Object... arguments) {
        return new ConfigurationException(spec.name(), String.format(format, arguments));
    }
}
