package io.dateline.spring.internal.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Carries a change that was made to a partial view of a document over to the whole document. */
final class JsonEdit {
    private JsonEdit() {}

    /**
     * The stored value, changed only where {@code edited} differs from {@code seen}, which is what an older class made
     * of it. Empty if that would take a guess at which of an array's elements became which.
     */
    static Optional<JsonNode> apply(JsonNode stored, JsonNode seen, JsonNode edited) {
        if (seen.equals(edited)) {
            return Optional.of(stored);
        }
        if (stored instanceof ObjectNode object && seen.isObject() && edited.isObject()) {
            return applyToObject(object, seen, edited);
        }
        if (stored instanceof ArrayNode array && seen.isArray() && edited.isArray()) {
            return applyToArray(array, seen, edited);
        }
        return Optional.of(edited);
    }

    private static Optional<JsonNode> applyToObject(ObjectNode stored, JsonNode seen, JsonNode edited) {
        ObjectNode result = stored.objectNode().setAll(stored);
        seen.properties().stream()
                .map(Map.Entry::getKey)
                .filter(name -> !edited.has(name))
                .forEach(result::remove);
        for (Map.Entry<String, JsonNode> property : edited.properties()) {
            String name = property.getKey();
            Optional<JsonNode> value = apply(stored.path(name), seen.path(name), property.getValue());
            if (value.isEmpty()) {
                return value;
            }
            if (!value.get().isMissingNode()) {
                result.set(name, value.get());
            }
        }
        return Optional.of(result);
    }

    /** Elements may be added, removed or moved. A changed one looks like one removed and another added. */
    private static Optional<JsonNode> applyToArray(ArrayNode stored, JsonNode seen, JsonNode edited) {
        if (!hides(stored, seen)) {
            return Optional.of(edited);
        }
        // A set may have reordered or merged its elements, so that position no longer says which is which.
        if (stored.size() != seen.size()
                || !IntStream.range(0, seen.size()).allMatch(i -> shows(stored.get(i), seen.get(i)))) {
            return Optional.empty();
        }
        Map<JsonNode, Deque<JsonNode>> originals = new HashMap<>();
        for (int i = 0; i < seen.size(); i++) {
            originals.computeIfAbsent(seen.get(i), view -> new ArrayDeque<>()).add(stored.get(i));
        }
        // Of elements that look alike but are not, there is no telling which was moved or removed.
        if (originals.values().stream().anyMatch(alike -> Set.copyOf(alike).size() > 1)) {
            return Optional.empty();
        }
        ArrayNode result = stored.arrayNode();
        boolean added = false;
        for (JsonNode element : edited) {
            JsonNode original =
                    originals.getOrDefault(element, new ArrayDeque<>()).poll();
            added |= original == null;
            result.add(original == null ? element : original);
        }
        boolean removed = originals.values().stream().anyMatch(alike -> !alike.isEmpty());
        return added && removed ? Optional.empty() : Optional.of(result);
    }

    /** Whether the stored value may have a property, at any depth, that the view lacks. */
    private static boolean hides(JsonNode stored, JsonNode seen) {
        if (stored.isArray()) {
            return IntStream.range(0, stored.size()).anyMatch(i -> hides(stored.get(i), seen.path(i)));
        }
        return stored.properties().stream()
                .anyMatch(property ->
                        !seen.has(property.getKey()) || hides(property.getValue(), seen.get(property.getKey())));
    }

    /** Whether the stored value has everything that the view has. */
    private static boolean shows(JsonNode stored, JsonNode seen) {
        if (seen.isArray()) {
            return stored.size() == seen.size()
                    && IntStream.range(0, seen.size()).allMatch(i -> shows(stored.path(i), seen.get(i)));
        }
        if (seen.isObject()) {
            return seen.properties().stream()
                    .allMatch(property -> shows(stored.path(property.getKey()), property.getValue()));
        }
        return seen.equals(stored) || (seen.isNull() && stored.isMissingNode());
    }
}
