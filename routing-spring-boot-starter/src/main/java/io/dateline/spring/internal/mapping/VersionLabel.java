package io.dateline.spring.internal.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/**
 * What a stored document says of its version. It is the first property, as in
 * {@code {"@dateline":{"version":3,"readableFrom":2,"editableFrom":3},...}}, but is understood anywhere.
 */
record VersionLabel(int version, int readableFrom, int editableFrom) {
    static final String PROPERTY = "@dateline";

    /** That of a document without one. It is never written. */
    static final VersionLabel FIRST = new VersionLabel(1, 1, 1);

    /** A quick test that spares most documents being parsed twice. */
    static boolean mayBeIn(String text) {
        return text.contains(PROPERTY);
    }

    /** Empty if the label is malformed. One that states only its version allows older versions nothing. */
    static Optional<VersionLabel> of(JsonNode document) {
        JsonNode label = document.get(PROPERTY);
        if (label == null) {
            return Optional.of(FIRST);
        }
        int version = label.path("version").asInt();
        return Optional.of(new VersionLabel(
                        version,
                        label.path("readableFrom").asInt(version),
                        label.path("editableFrom").asInt(version)))
                .filter(VersionLabel::isValid);
    }

    boolean isValid() {
        return 1 <= readableFrom && readableFrom <= editableFrom && editableFrom <= version;
    }

    /** How a document with this label begins. */
    String opening() {
        return "{\"" + PROPERTY + "\":{\"version\":" + version + ",\"readableFrom\":" + readableFrom
                + ",\"editableFrom\":" + editableFrom + "}";
    }
}
