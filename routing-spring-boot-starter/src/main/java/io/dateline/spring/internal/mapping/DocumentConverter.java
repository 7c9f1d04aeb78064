package io.dateline.spring.internal.mapping;

import io.dateline.CorruptDataException;
import io.dateline.InvalidRequestException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataRetrievalFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.cassandra.core.convert.CassandraConversionContext;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.convert.PropertyValueConverter;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * How Spring's converter reads and writes one typed document. Its stored type is not given as String, since Spring would
 * then try to make a String of the object before handing it over. Spring Data 4 hands it nulls too.
 */
final class DocumentConverter implements PropertyValueConverter<Object, Object, CassandraConversionContext> {
    private final CassandraPersistentProperty property;
    private final String name;
    private final SingletonSupplier<JsonDocument> document;

    DocumentConverter(CassandraPersistentProperty property) {
        this.property = property;
        name = property.getOwner().getType().getSimpleName() + "." + property.getName();
        document = SingletonSupplier.of(() -> new JsonDocument(property));
    }

    @Override
    public @Nullable Object read(@Nullable Object stored, CassandraConversionContext context) {
        if (stored == null) {
            return null;
        }
        Supplier<String> location = () -> "The column of " + name;
        if (!(stored instanceof String text)) {
            throw new DataRetrievalFailureException(
                    location.get() + " is not text, which @CompressedJson needs. Read it through the routed session.");
        }
        try {
            return document.obtain().fromText(text, location);
        } catch (CorruptDataException e) {
            throw new DataRetrievalFailureException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public @Nullable Object write(@Nullable Object given, CassandraConversionContext context) {
        if (given == null) {
            return null;
        }
        Object value = isObject(given) ? given : unconverted(given, context);
        if (!isObject(value)) {
            return value;
        }
        if (document.obtain().hasVersions()) {
            throw new InvalidDataAccessApiUsageException(
                    ("A template cannot write %s, since it would not check the row for a newer release's document. Save it through its "
                                    + "@DateRouted repository, or use @CompressedJson(versioned = false) if its class will never have a version.")
                            .formatted(name));
        }
        try {
            return document.obtain().toText(value);
        } catch (InvalidRequestException e) {
            throw new InvalidDataAccessApiUsageException(String.valueOf(e.getMessage()), e);
        }
    }

    private boolean isObject(Object value) {
        return ClassUtils.isAssignableValue(property.getType(), value);
    }

    /** Spring has already made a List of an array, and a String of an enum or of whatever has a {@code @CassandraType} of text. */
    private Object unconverted(Object given, CassandraConversionContext context) {
        try {
            Object value = context.getValue(property.getName());
            return value == null ? given : value;
        } catch (IllegalStateException noEntity) {
            // It is an operand of a query, which may be the stored text.
            return given;
        }
    }
}
