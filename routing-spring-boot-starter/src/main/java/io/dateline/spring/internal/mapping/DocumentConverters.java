package io.dateline.spring.internal.mapping;

import io.dateline.spring.CompressedJson;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.convert.CustomConversions;
import org.springframework.data.convert.PropertyValueConverter;
import org.springframework.data.convert.PropertyValueConverterFactory;
import org.springframework.data.convert.SimplePropertyValueConversions;
import org.springframework.data.convert.ValueConversionContext;
import org.springframework.data.mapping.PersistentProperty;

/** Gives Spring a converter for each {@link CompressedJson} property that is not a String and has none of the application's. */
public final class DocumentConverters implements PropertyValueConverterFactory {
    private final CustomConversions conversions;
    private final PropertyValueConverterFactory applications;
    private final Map<List<?>, DocumentConverter> made = new ConcurrentHashMap<>();

    private DocumentConverters(CustomConversions conversions, PropertyValueConverterFactory applications) {
        this.conversions = conversions;
        this.applications = applications;
    }

    /** Does nothing the second time. */
    public static void addTo(CustomConversions conversions) {
        if (conversions.getPropertyValueConversions() instanceof SimplePropertyValueConversions simple) {
            PropertyValueConverterFactory factory = simple.getConverterFactory();
            if (factory != null && !(factory instanceof DocumentConverters)) {
                simple.setConverterFactory(new DocumentConverters(conversions, factory));
            }
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    public <DV, SV, P extends ValueConversionContext<?>> @Nullable PropertyValueConverter<DV, SV, P> getConverter(
            PersistentProperty<?> property) {
        PropertyValueConverter<DV, SV, P> own = applications.getConverter(property);
        if (own != null
                || !(property instanceof CassandraPersistentProperty mapped)
                || mapped.getType() == String.class
                || !mapped.isAnnotationPresent(CompressedJson.class)
                || conversions.hasCustomWriteTarget(mapped.getType())) {
            return own;
        }
        return (PropertyValueConverter<DV, SV, P>) made.computeIfAbsent(
                List.of(mapped.getOwner().getType(), mapped.getName()), key -> new DocumentConverter(mapped));
    }

    @Override
    public <DV, SV, C extends ValueConversionContext<?>> @Nullable PropertyValueConverter<DV, SV, C> getConverter(
            Class<? extends PropertyValueConverter<DV, SV, C>> type) {
        return applications.getConverter(type);
    }
}
