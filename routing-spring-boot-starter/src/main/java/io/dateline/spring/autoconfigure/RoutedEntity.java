package io.dateline.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.InvalidRequestException;
import io.dateline.LegacySource;
import io.dateline.Split;
import io.dateline.spring.DateRouted;
import io.dateline.spring.internal.mapping.Attribute;
import io.dateline.spring.internal.mapping.EntityMapping;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A repository with its entity and its table.
 *
 * @param annotation null for a repository that is routed only by the session
 */
record RoutedEntity(
        RepositoryDefinition definition,
        @Nullable DateRouted annotation,
        TableName table,
        EntityMapping mapping,
        @Nullable LegacySource<Object> source) {
    /** What all the annotated repositories of a table must agree on. */
    record Shape(Optional<String> time, Optional<String> account, Split split, int buckets, List<String> compressed) {
        static final Shape PLAIN = new Shape(Optional.empty(), Optional.empty(), Split.NONE, 1, List.of());

        @Override
        public String toString() {
            return "time %s, account %s, split %s, %d bucket(s), compressed %s"
                    .formatted(time.orElse("none"), account.orElse("none"), split, buckets, compressed);
        }
    }

    /** The shape that a table's repositories give it. */
    static Shape shapeOf(List<RoutedEntity> entities) {
        List<RoutedEntity> annotated =
                entities.stream().filter(entity -> entity.annotation != null).toList();
        if (annotated.isEmpty()) {
            return Shape.PLAIN;
        }
        RoutedEntity first = annotated.get(0);
        for (RoutedEntity other : annotated) {
            if (!other.shape().equals(first.shape())) {
                throw new ConfigurationException(
                        first.table.toString(),
                        "its repositories must agree, but %s has %s, and %s has %s."
                                .formatted(
                                        first.definition.name(),
                                        first.shape(),
                                        other.definition.name(),
                                        other.shape()));
            }
        }
        return first.shape();
    }

    private Shape shape() {
        DateRouted routed = requireNonNull(annotation);
        return new Shape(
                column("time", routed.time()),
                column("account", routed.account()),
                routed.split(),
                routed.buckets(),
                mapping.attributes().stream()
                        .filter(Attribute::isCompressed)
                        .map(Attribute::column)
                        .sorted()
                        .toList());
    }

    private Optional<String> column(String element, String property) {
        try {
            return property.isBlank()
                    ? Optional.empty()
                    : Optional.of(mapping.attribute(property).column());
        } catch (InvalidRequestException e) {
            throw new ConfigurationException(
                    "@DateRouted(%s) on %s: %s".formatted(element, definition.name(), e.getMessage()), e);
        }
    }
}
