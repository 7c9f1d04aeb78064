package io.dateline.spring.internal.mapping;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.InvalidRequestException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.GenericTypeResolver;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;

/** The only way between a {@link CompressedJson} object and its stored text. */
final class JsonDocument {
    /** These settings are part of the stored format, so modules are named and never discovered. */
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .addModules(new JavaTimeModule(), new Jdk8Module(), new ParameterNamesModule())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS, SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
            .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
            .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            // During a rolling deployment, old instances read what new ones write.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final String name;
    private final JavaType type;
    private final ObjectReader reader;
    private final ObjectWriter writer;

    JsonDocument(CassandraPersistentProperty property) {
        Class<?> owner = property.getOwner().getType();
        name = owner.getSimpleName() + "." + property.getName();
        var field = property.getField();
        var declared = field != null
                ? field.getGenericType()
                : property.getRequiredGetter().getGenericReturnType();
        type = MAPPER.constructType(GenericTypeResolver.resolveType(declared, owner));
        if (type.getRawClass().getName().startsWith("tools.jackson.")) {
            throw new ConfigurationException(name + " is a Jackson 3 tree, and @CompressedJson uses Jackson 2. "
                    + "Declare it as com.fasterxml.jackson.databind.JsonNode, or give it a converter.");
        }
        reader = MAPPER.readerFor(type);
        // A writer for the declared type keeps the type ids of generic elements, but would drop a subclass's fields.
        writer = type.isContainerType() ? MAPPER.writerFor(type) : MAPPER.writer();
    }

    String toText(Object document) {
        try {
            return writer.writeValueAsString(document);
        } catch (JsonProcessingException e) {
            throw new InvalidRequestException(name + " cannot be written as JSON: " + e.getOriginalMessage(), e);
        }
    }

    /** @param location names the table, key and column that the text came from */
    @Nullable
    Object fromText(String text, Supplier<String> location) {
        try {
            return reader.readValue(text);
        } catch (JsonProcessingException e) {
            // Jackson's message quotes the document, so it is neither repeated nor kept as the cause.
            String at = e.getLocation() == null ? "" : " at " + e.getLocation().offsetDescription();
            throw new CorruptDataException(
                    "%s does not hold the JSON of a %s: %s%s."
                            .formatted(
                                    location.get(),
                                    type.toCanonical(),
                                    e.getClass().getSimpleName(),
                                    at),
                    null);
        }
    }
}
