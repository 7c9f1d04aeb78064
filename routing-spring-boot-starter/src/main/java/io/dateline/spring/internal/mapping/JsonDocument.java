package io.dateline.spring.internal.mapping;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.InvalidRequestException;
import io.dateline.internal.model.RedactedException;
import io.dateline.spring.CompressedJson;
import io.dateline.spring.DocumentVersion;
import java.util.HashSet;
import java.util.Set;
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

    /** Trees keep each number's digits, so that a document loses none on its way through one. */
    private static final ObjectReader TREES = MAPPER.reader()
            .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);

    /** The text that each object read from a newer document came from, should it be saved under another key. */
    private static final Cache<Object, Origin> ORIGINS =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private record Origin(String text, String location) {}

    /** A stored document, parsed. */
    private record Stored(String text, JsonNode tree, VersionLabel label) {}

    private final String name;
    private final JavaType type;
    private final ObjectReader reader;
    private final ObjectWriter writer;

    /** Null for a collection, map or tree, all of whose content is the application's, and where versions are off. */
    private final @Nullable DocumentHistory history;

    private final VersionLabel own;
    private final String opening;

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
        boolean plainData = type.isContainerType()
                || type.isReferenceType()
                || type.isJavaLangObject()
                || type.isTypeOrSubTypeOf(JsonNode.class);
        boolean versioned = property.getRequiredAnnotation(CompressedJson.class).versioned();
        if (!versioned && type.getRawClass().isAnnotationPresent(DocumentVersion.class)) {
            throw new ConfigurationException(
                    name + " has versioned = false, but its class has a @DocumentVersion. Remove versioned = false.");
        }
        history = plainData || !versioned ? null : DocumentHistory.of(type.getRawClass());
        own = history == null ? VersionLabel.FIRST : history.label();
        opening = own.opening() + ",";
        refuseInnerVersions(type, new HashSet<>());
    }

    /** Whether a later release may give these documents a version. */
    boolean hasVersions() {
        return history != null;
    }

    /** A quick test that is false for nearly all documents of this version. */
    boolean mayBeNewer(String stored) {
        return !stored.startsWith(opening) && VersionLabel.mayBeIn(stored);
    }

    String toText(Object document) {
        refuseVersionOf(document.getClass());
        String text = write(document);
        Origin origin = hasVersions() ? ORIGINS.getIfPresent(document) : null;
        return origin == null ? text : over(origin.text(), text, origin::location);
    }

    /** @param location names the table, key and column that the text came from */
    @Nullable
    Object fromText(String text, Supplier<String> location) {
        if (history == null || (own.version() == 1 && !VersionLabel.mayBeIn(text))) {
            return bind(text, own, location);
        }
        if (text.startsWith(opening)) {
            return bind("{" + text.substring(opening.length()), own, location);
        }
        Stored stored = parse(text, location);
        if (stored.label().version() <= own.version()) {
            return read(stored, location);
        }
        Object document = read(stored, location);
        if (document != null) {
            ORIGINS.put(document, new Origin(text, location.get()));
        }
        return document;
    }

    /**
     * What to store in place of {@code current} so as to save {@code text}. A newer document keeps its label and all that
     * this class does not know, or the save is refused.
     */
    String over(String current, String text, Supplier<String> location) {
        if (!mayBeNewer(current)) {
            return text;
        }
        Stored stored = parse(current, location);
        if (stored.label().version() <= own.version()) {
            return text;
        }
        if (stored.label().readableFrom() > own.version()) {
            throw notEditable(stored, location, "which may not replace it");
        }
        Stored saved = parse(text, location);
        if (saved.label().version() >= stored.label().version()) {
            return text;
        }
        JsonNode seen = view(stored, location);
        JsonNode edited = view(saved, location);
        if (seen.equals(edited)) {
            return current;
        }
        if (stored.label().editableFrom() > own.version()) {
            throw notEditable(stored, location, "which may not change it");
        }
        return JsonEdit.apply(stored.tree(), seen, edited)
                .orElseThrow(() -> notEditable(
                        stored,
                        location,
                        "which cannot make this change to an array whose elements it knows only in part"))
                .toString();
    }

    private String write(Object document) {
        String text;
        try {
            text = writer.writeValueAsString(document);
        } catch (JsonProcessingException e) {
            // Only a fault of the class itself is sure to quote no value.
            String problem = e instanceof InvalidDefinitionException definition && definition.getCause() == null
                    ? definition.getOriginalMessage()
                    : e.getClass().getSimpleName();
            throw new InvalidRequestException(
                    name + " cannot be written as JSON: " + problem, new RedactedException(e));
        }
        if (own.version() == 1) {
            return text;
        }
        if (!text.startsWith("{")) {
            throw new InvalidRequestException(
                    name + " has a @DocumentVersion, which only a JSON object can hold. Wrap it in a record.");
        }
        return text.equals("{}") ? own.opening() + "}" : opening + text.substring(1);
    }

    /** What this class makes of a document. */
    private JsonNode view(Stored stored, Supplier<String> location) {
        Object document = read(stored, location);
        return document == null
                ? NullNode.getInstance()
                : parse(write(document), location).tree();
    }

    private Stored parse(String text, Supplier<String> location) {
        try {
            JsonNode tree = TREES.readTree(text);
            return new Stored(
                    text,
                    tree,
                    VersionLabel.of(tree)
                            .orElseThrow(() -> new CorruptDataException(
                                    "%s has a malformed %s label. %s"
                                            .formatted(location.get(), VersionLabel.PROPERTY, versions(null)),
                                    null)));
        } catch (JsonProcessingException e) {
            throw corrupt(e, null, location);
        }
    }

    private @Nullable Object read(Stored stored, Supplier<String> location) {
        VersionLabel label = stored.label();
        if (label.readableFrom() > own.version()) {
            throw new CorruptDataException(
                    "%s needs a class of version %d or later. %s Read it with a newer release."
                            .formatted(location.get(), label.readableFrom(), versions(label)),
                    null);
        }
        if (!(stored.tree() instanceof ObjectNode tree)) {
            return bind(stored.text(), label, location);
        }
        ObjectNode content = tree.deepCopy();
        content.remove(VersionLabel.PROPERTY);
        try {
            requireNonNull(history).upgrade(content, label.version());
        } catch (DocumentHistory.StepFailedException e) {
            throw new CorruptDataException(
                    "%s cannot be read: %s. %s".formatted(location.get(), e.getMessage(), versions(label)), e);
        }
        // By way of text, so that its numbers bind as those of a current document do.
        return bind(content.toString(), label, location);
    }

    private @Nullable Object bind(String text, VersionLabel label, Supplier<String> location) {
        try {
            return reader.readValue(text);
        } catch (JsonProcessingException e) {
            throw corrupt(e, label, location);
        }
    }

    /** Jackson's message quotes the document, so it is neither repeated nor kept as the cause. */
    private CorruptDataException corrupt(
            JsonProcessingException e, @Nullable VersionLabel label, Supplier<String> location) {
        String at = e.getLocation() == null ? "" : " at " + e.getLocation().offsetDescription();
        return new CorruptDataException(
                "%s does not hold the JSON of a %s: %s%s.%s"
                        .formatted(
                                location.get(),
                                type.toCanonical(),
                                e.getClass().getSimpleName(),
                                at,
                                history == null ? "" : " " + versions(label)),
                null);
    }

    private InvalidRequestException notEditable(Stored stored, Supplier<String> location, String why) {
        return new InvalidRequestException(
                "%s holds a document of version %d, and %s is version %d, %s. Nothing was saved. Save it from a newer release."
                        .formatted(location.get(), stored.label().version(), className(), own.version(), why));
    }

    private String versions(@Nullable VersionLabel label) {
        return "The document is %s, and %s is version %d."
                .formatted(
                        label == null ? "of unknown version" : "version " + label.version(),
                        className(),
                        own.version());
    }

    private String className() {
        return type.getRawClass().getSimpleName();
    }

    /** A document has one version. Those of the classes inside it would be ignored, so they are refused. */
    private void refuseInnerVersions(JavaType part, Set<Class<?>> visited) {
        if (part.getContentType() != null) {
            refuseInnerVersions(part.getContentType(), visited);
        } else if (!part.getRawClass().getName().startsWith("java.") && visited.add(part.getRawClass())) {
            refuseVersionOf(part.getRawClass());
            MAPPER.getSerializationConfig()
                    .introspect(part)
                    .findProperties()
                    .forEach(property -> refuseInnerVersions(property.getPrimaryType(), visited));
        }
    }

    private void refuseVersionOf(Class<?> part) {
        if (part != type.getRawClass() && part.isAnnotationPresent(DocumentVersion.class)) {
            throw new ConfigurationException(
                    ("%s holds a %s, whose @DocumentVersion would do nothing: only the property's own class has a "
                                    + "version. Move it and its upgrades there; wrap a collection in a record.")
                            .formatted(name, part.getSimpleName()));
        }
    }
}
