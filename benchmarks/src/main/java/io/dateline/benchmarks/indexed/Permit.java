package io.dateline.benchmarks.indexed;

import java.time.Instant;
import java.util.List;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;

/** The plate has a built-in index, and the holder a storage-attached one. Each names one row. */
@Table("permit")
public record Permit(
        @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED) long account,
        @PrimaryKeyColumn Instant at,
        String plate,
        String holder) {

    public static final List<String> SCHEMA = List.of(
            "CREATE TABLE permit (account bigint, at timestamp, plate text, holder text, PRIMARY KEY (account, at))",
            "CREATE INDEX ON permit (plate)",
            "CREATE INDEX ON permit (holder) USING 'sai'");
}
