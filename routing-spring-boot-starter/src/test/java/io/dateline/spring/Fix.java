package io.dateline.spring;

import com.datastax.oss.driver.api.core.CqlSession;
import java.time.Instant;
import java.util.Set;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.Column;
import org.springframework.data.cassandra.core.mapping.PrimaryKey;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyClass;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;

/** A vehicle's position. */
@Table("fix")
public record Fix(
        @PrimaryKey Key key,
        @Column("top_speed") Integer speed,
        Status status,
        Set<String> tags,
        Place place,
        @CompressedJson String payload) {

    static void createTable(CqlSession session) {
        session.execute("CREATE TYPE place (city text, zip int)");
        session.execute("""
                CREATE TABLE fix (account_id bigint, vehicle text, recorded_at timestamp, top_speed int, status text,
                    tags set<text>, place frozen<place>, payload text, PRIMARY KEY ((account_id, vehicle), recorded_at))""");
    }

    @PrimaryKeyClass
    public record Key(
            @PrimaryKeyColumn(name = "account_id", ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            long account,

            @PrimaryKeyColumn(ordinal = 1, type = PrimaryKeyType.PARTITIONED)
            String vehicle,

            @PrimaryKeyColumn(name = "recorded_at", ordinal = 2)
            Instant at) {}

    @org.springframework.data.cassandra.core.mapping.UserDefinedType("place")
    public record Place(String city, int zip) {}

    public enum Status {
        MOVING,
        PARKED
    }
}
