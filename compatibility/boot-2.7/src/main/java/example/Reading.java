package example;

import java.time.LocalDate;
import java.util.Set;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;

@Table
public record Reading(
        @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
        String city,

        @PrimaryKeyColumn(ordinal = 1) LocalDate day,
        int degrees,
        Set<String> tags,
        String note) {}
