package io.dateline.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.driver.internal.core.type.UserDefinedTypeBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class ValueEncoderTest {
    private static final UserDefinedType PLACE = udt("target", "place", "street", "city", "zip");
    private static final DataType PLACES = DataTypes.listOf(PLACE);

    private final ValueEncoder encoder = new ValueEncoder("trip", "stops", PLACES, CodecRegistry.DEFAULT);

    @Test
    void aUdtOfAnotherKeyspaceIsMatchedByTheNamesOfItsFields() {
        Object given = List.of(udt("legacy", "place", "zip", "city").newValue("0150", "Oslo"));

        assertThat(CqlValues.format(PLACES, encoder.encode(given))).isEqualTo("[{street:NULL,city:'Oslo',zip:'0150'}]");
    }

    @Test
    void anotherUdtOrAnUnknownFieldIsRefused() {
        for (UserDefinedType other : List.of(udt("legacy", "town", "city"), udt("legacy", "place", "floor"))) {
            assertThatThrownBy(() -> encoder.encode(List.of(other.newValue("x"))))
                    .hasMessageContaining("cannot hold");
        }
    }

    private static UserDefinedType udt(String keyspace, String name, String... fields) {
        UserDefinedTypeBuilder type = new UserDefinedTypeBuilder(keyspace, name);
        List.of(fields).forEach(field -> type.withField(field, DataTypes.TEXT));
        return type.build();
    }
}
