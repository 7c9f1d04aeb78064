package io.dateline.internal.bind;

import com.datastax.oss.driver.api.core.type.CustomType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.dateline.internal.model.CqlValues;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CQL's JSON. A method throws {@link IllegalArgumentException} if a document does not suit its type. */
record JsonValues(Scalars scalars) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Set<DataType> FLOATING = Set.of(DataTypes.FLOAT, DataTypes.DOUBLE, DataTypes.DECIMAL);
    private static final Set<DataType> WHOLE = Set.of(
            DataTypes.TINYINT,
            DataTypes.SMALLINT,
            DataTypes.INT,
            DataTypes.BIGINT,
            DataTypes.VARINT,
            DataTypes.TIMESTAMP);

    static JsonNode read(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** An object's values by column or field. As in CQL, a name keeps its capitals only inside quotes of its own. */
    static Map<String, JsonNode> byName(JsonNode object) {
        check(object.isObject());
        Map<String, JsonNode> values = new HashMap<>();
        object.fieldNames()
                .forEachRemaining(key -> values.put(
                        key.length() > 1 && key.startsWith("\"") && key.endsWith("\"")
                                ? key.substring(1, key.length() - 1)
                                : key.toLowerCase(Locale.ROOT),
                        object.get(key)));
        return values;
    }

    static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    /** A column's name as SELECT JSON gives it. */
    static String key(String name) {
        return quoted(name.equals(name.toLowerCase(Locale.ROOT)) ? name : '"' + name + '"');
    }

    @Nullable
    ByteBuffer value(JsonNode node, DataType type) {
        List<DataType> types = CqlValues.partTypes(type);
        if (node.isNull()) {
            return null;
        } else if (types.isEmpty() && !(type instanceof CustomType)) {
            check(node.isTextual()
                    || (node.isBoolean() && type.equals(DataTypes.BOOLEAN))
                    || (node.isNumber() && FLOATING.contains(type))
                    || (node.isIntegralNumber() && WHOLE.contains(type)));
            return scalars.parse(node.asText(), type);
        }
        JsonNode whole = node.isTextual() ? read(node.asText()) : node;
        List<@Nullable ByteBuffer> parts = new ArrayList<>();
        if (type instanceof CustomType) {
            return scalars.parse(whole.toString(), type);
        } else if (type instanceof UserDefinedType udt) {
            parts.addAll(Collections.nCopies(types.size(), null));
            byName(whole).forEach((name, field) -> {
                int position = Composites.field(udt, name);
                parts.set(position, value(field, types.get(position)));
            });
        } else if (type instanceof MapType) {
            check(whole.isObject());
            whole.fieldNames().forEachRemaining(key -> {
                parts.add(value(JSON.getNodeFactory().textNode(key), types.get(0)));
                parts.add(value(whole.get(key), types.get(1)));
            });
        } else {
            check(whole.isArray() && (CqlValues.isCollection(type) || whole.size() == types.size()));
            whole.forEach(item -> parts.add(value(item, types.get(parts.size() % types.size()))));
        }
        return Composites.of(type, parts);
    }

    private static void check(boolean suits) {
        if (!suits) {
            throw new IllegalArgumentException();
        }
    }
}
