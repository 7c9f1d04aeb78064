package io.dateline.spring.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Finds text in a YAML file as it was written. YAML itself reads 042 as 34, +10:00 as 600, and NO as false. */
final class WrittenYaml {
    private WrittenYaml() {}

    /** The value at an origin; empty if that is not the value of a key in a YAML file. */
    static Optional<String> value(@Nullable Origin origin) {
        return entriesOfFile(origin).stream()
                .map(NodeTuple::getValueNode)
                .filter(value -> value instanceof ScalarNode && isAt(value, origin))
                .map(value -> ((ScalarNode) value).getValue())
                .findFirst();
    }

    /** The keys, two levels above the value at an origin, that YAML took for a number or a boolean. An alias gives it several. */
    static List<String> outerKeys(@Nullable Origin origin) {
        return entriesOfFile(origin).stream()
                .filter(entry -> children(entry.getValueNode()).anyMatch(part -> isAt(part.getValueNode(), origin)))
                .map(NodeTuple::getKeyNode)
                .filter(key -> key instanceof ScalarNode && !key.getTag().equals(Tag.STR))
                .map(key -> ((ScalarNode) key).getValue())
                .toList();
    }

    private static List<NodeTuple> entriesOfFile(@Nullable Origin origin) {
        Resource file = origin instanceof TextResourceOrigin text ? text.getResource() : null;
        if (file == null || !String.valueOf(file.getFilename()).matches("(?i).*\\.ya?ml")) {
            return List.of();
        }
        try (Reader reader = new InputStreamReader(file.getInputStream(), UTF_8)) {
            return StreamSupport.stream(new Yaml().composeAll(reader).spliterator(), false)
                    .flatMap(WrittenYaml::entries)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<NodeTuple> entries(Node node) {
        return children(node).flatMap(entry -> Stream.concat(Stream.of(entry), entries(entry.getValueNode())));
    }

    private static Stream<NodeTuple> children(Node node) {
        return node instanceof MappingNode mapping ? mapping.getValue().stream() : Stream.empty();
    }

    private static boolean isAt(Node node, @Nullable Origin origin) {
        TextResourceOrigin.Location location = origin instanceof TextResourceOrigin text ? text.getLocation() : null;
        return location != null
                && node.getStartMark().getLine() == location.getLine()
                && node.getStartMark().getColumn() == location.getColumn();
    }
}
