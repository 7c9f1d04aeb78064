package io.dateline.benchmarks.micro;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.Schema;
import io.dateline.TableSpec;
import io.dateline.benchmarks.app.Position;
import io.dateline.internal.model.Table;
import io.dateline.spring.internal.mapping.EntityMapping;
import io.dateline.spring.internal.mapping.EntitySchema;
import io.dateline.spring.internal.mapping.Projection;
import io.dateline.spring.internal.mapping.Projections;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;

/** One six-column row to its entity, by column index and by Spring's converter. */
@State(Scope.Thread)
public class MappingBenchmark {
    private final MappingCassandraConverter converter = new MappingCassandraConverter();
    private final Projection projection;
    private final Row row;

    public MappingBenchmark() {
        converter.afterPropertiesSet();
        EntityMapping mapping = new EntityMapping(converter, Position.class);
        Schema schema = EntitySchema.derive(mapping).orElseThrow();
        projection = new Projections(mapping, schema).of(Position.class, List.of());
        Table table = new Table(TableSpec.builder("position").build(), schema, CodecRegistry.DEFAULT);
        Map<String, @Nullable Object> values = mapping.columns(new Position(1, Instant.EPOCH, "van-1", 52.5, 13.4, 80));
        List<String> names =
                projection.fields().stream().map(field -> field.name()).toList();
        row = table.shape(
                        names.stream()
                                .map(name -> table.column(table.indexOf(name)).type())
                                .toList(),
                        names)
                .row(names.stream()
                        .map(name -> table.encode(table.indexOf(name), requireNonNull(values.get(name))))
                        .toArray(ByteBuffer[]::new));
    }

    @Benchmark
    public @Nullable Object byIndex() {
        return projection.mapper().apply(row);
    }

    @Benchmark
    public Object byConverter() {
        return converter.read(Position.class, row);
    }
}
