package io.dateline.spark;

import com.datastax.oss.driver.api.core.cql.Row;
import java.util.function.Function;

// region function
public final class DevicePrefix implements Function<Row, String> {
    @Override
    public String apply(Row partitionKey) {
        return partitionKey.getString("device").substring(0, 2);
    }
}
// endregion
