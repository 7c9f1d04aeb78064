package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.VectorType;
import com.datastax.oss.driver.internal.core.type.UserDefinedTypeBuilder;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.StoreException;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.Misfits;
import io.dateline.internal.layout.PhysicalPaths;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.model.View;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table that is defined as a logical table's new target tables would be, under a scratch name. A UDT that the target
 * lacks, or lacks a field of, is stood in for by a scratch type, so that no type of the user's is made or changed. Methods block.
 */
public final class ScratchTable {

    private final TargetSchema target;
    private final ScratchSpace space;
    private final Table table;
    private final String keyspace;
    private final String name;
    private final Limits limits;
    private final Map<String, String> pathNames = new HashMap<>();
    private final Map<CqlIdentifier, UserDefinedType> targetTypes = new HashMap<>();
    private final Map<CqlIdentifier, UserDefinedType> standIns = new HashMap<>();

    public ScratchTable(Catalogs catalogs, ScratchSpace space) {
        SourceCatalog legacy = catalogs.legacy();
        this.table = catalogs.table();
        this.limits = catalogs.target().limits();
        this.target = new TargetSchema(
                table, space.store(), legacy == null ? null : legacy.store(), catalogs.migration(), limits);
        this.space = space;
        this.keyspace = space.store().keyspace();
        this.name = space.newName();
    }

    /** The logical table, with the stand-ins that have been chosen so far. */
    public Table table() {
        List<Schema.Column> columns = table.schema().columns().stream()
                .map(column -> new Schema.Column(column.name(), withStandIns(column.type()), column.kind()))
                .toList();
        return new Table(
                table.spec(),
                new Schema(columns, table.schema().defaultTtl()),
                table.drops(),
                table.accessPaths(),
                table.codecs());
    }

    public String name() {
        return name;
    }

    /** The statements that make the stand-ins, each of which needs those before it. Call it once, before {@link #create}. */
    public List<String> typeCreations() {
        List<String> creations = new ArrayList<>();
        if (!Ddl.userTypes(table.schema()).isEmpty()) {
            targetTypes.putAll(space.store().schema().refresh().getUserDefinedTypes());
        }
        for (UserDefinedType type : Ddl.userTypes(table.schema())) {
            boolean usesStandIn = !type.getFieldTypes().stream()
                    .map(this::withStandIns)
                    .toList()
                    .equals(type.getFieldTypes());
            if (usesStandIn
                    || !inTarget(type).map(held -> hasFields(held, type)).orElse(false)) {
                UserDefinedTypeBuilder standIn = new UserDefinedTypeBuilder(keyspace, space.newName());
                for (int i = 0; i < type.getFieldNames().size(); i++) {
                    standIn.withField(
                            type.getFieldNames().get(i),
                            withStandIns(type.getFieldTypes().get(i)));
                }
                standIns.put(type.getName(), standIn.build());
                creations.add(Ddl.createType(keyspace, standIn.build()));
            }
        }
        return creations;
    }

    /** The statements that make a further type and add a field to it, if the migration would add one to a type of the target's. */
    public List<String> typeChange() {
        if (Ddl.userTypes(table.schema()).stream()
                .allMatch(type ->
                        inTarget(type).map(held -> hasFields(held, type)).orElse(true))) {
            return List.of();
        }
        UserDefinedTypeBuilder type =
                new UserDefinedTypeBuilder(keyspace, space.newName()).withField("first", DataTypes.INT);
        return List.of(
                Ddl.createType(keyspace, type.build()),
                Ddl.addField(keyspace, type.withField("added", DataTypes.INT).build(), 1));
    }

    /** Takes whether to give the table its options. Without them it can be had from a store that refuses one. */
    public void create(boolean withOptions) {
        Layout layout = table.spec().target();
        String cql = Ddl.createTable(table(), keyspace, name, layout.buckets(), layout.slot(), target.options());
        space.createTable(
                name, withOptions ? cql : cql.replaceFirst("(?s) default_time_to_live = .*", " comment = 'dateline'"));
    }

    /** Gives the table one of the logical table's indexes or views, under a scratch name. */
    public void create(AccessPath path) {
        AccessPathDdl ddl = AccessPathDdl.of(
                table.name(),
                keyspace,
                name,
                Ddl.targetSchema(table, table.spec().target().buckets()));
        String own = space.newName();
        String cql = target.paths().create(path, List.of(ddl)).get(0);
        space.change(
                name,
                cql.replaceFirst("IF NOT EXISTS \\S+", path instanceof View ? Ddl.qualified(keyspace, own) : own));
        pathNames.put(path.signature(), own);
    }

    /** The table as the store has made it, as the only one of a side, for the rows of a time. */
    public Side side(TimeRange period) {
        TableMetadata made = space.store()
                .schema()
                .refresh()
                .getTable(CqlIdentifier.fromInternal(name))
                .orElseThrow(() -> new StoreException(
                        "The target store does not show table %s, although it was created".formatted(name), null));
        return sideOf(made, table.spec().target().buckets(), period);
    }

    /** As {@link #side}, for the newest of the target's own tables, if it has one. It must only be read. */
    public Optional<Side> existingSide(TimeRange period) {
        return Schemas.matching(space.store().schema().refresh(), target.names()).entrySet().stream()
                .max(Comparator.comparingLong(found -> found.getKey().from()))
                .map(Map.Entry::getValue)
                .map(newest -> sideOf(
                        newest,
                        Schemas.label(newest)
                                .map(Ddl.Label::buckets)
                                .orElse(table.spec().target().buckets()),
                        period));
    }

    private Side sideOf(TableMetadata metadata, int buckets, TimeRange period) {
        PhysicalTable.Address address = new PhysicalTable.Address(
                Role.TARGET, keyspace, metadata.getName().asInternal(), period);
        PhysicalTable physical = new PhysicalTable(
                table(),
                address,
                Schemas.of(metadata),
                buckets,
                limits,
                new Misfits(null, Map.of(), new PhysicalPaths(Map.copyOf(pathNames), Map.of()), Misfits.NONE.remedy()));
        physical.checkFit();
        return new Side(
                space.store().background(), target.names(), new PhysicalTables(List.of(physical), Long.MIN_VALUE));
    }

    private Optional<UserDefinedType> inTarget(UserDefinedType type) {
        return Optional.ofNullable(targetTypes.get(type.getName()));
    }

    private static boolean hasFields(UserDefinedType held, UserDefinedType wanted) {
        return held.getFieldNames().containsAll(wanted.getFieldNames());
    }

    private DataType withStandIns(DataType type) {
        if (type instanceof UserDefinedType udt) {
            return standIns.getOrDefault(udt.getName(), udt).copy(udt.isFrozen());
        } else if (CqlValues.isVector(type)) {
            VectorType vector = (VectorType) type;
            return DataTypes.vectorOf(withStandIns(vector.getElementType()), vector.getDimensions());
        }
        List<DataType> parts =
                CqlValues.partTypes(type).stream().map(this::withStandIns).toList();
        if (type instanceof ListType list) {
            return DataTypes.listOf(parts.get(0), list.isFrozen());
        } else if (type instanceof SetType set) {
            return DataTypes.setOf(parts.get(0), set.isFrozen());
        } else if (type instanceof MapType map) {
            return DataTypes.mapOf(parts.get(0), parts.get(1), map.isFrozen());
        }
        return type instanceof TupleType ? DataTypes.tupleOf(parts.toArray(DataType[]::new)) : type;
    }
}
