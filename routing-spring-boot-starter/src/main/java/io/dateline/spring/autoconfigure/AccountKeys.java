package io.dateline.spring.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.ConfigurationException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

/**
 * Keeps the account in a property's name as it was written. Boot would split it at dots, drop its spaces and ignore its
 * case, and YAML would read 042 as 34; each would move another account than the one meant.
 */
final class AccountKeys {
    private static final Pattern ROUTE_PART = Pattern.compile(
            "(?i)(dateline\\.tables[.\\[].+?\\.accounts)(?:\\.?\\[(.+)]|\\.(.+))(\\.(?:phase|cutover))");
    private static final Pattern VARIABLE = Pattern.compile("(?i)DATELINE_TABLES_.+_ACCOUNTS_(.+)_(?:PHASE|CUTOVER)");

    private AccountKeys() {}

    /** The name with its account, if it has one, in the brackets that make Boot take it literally. */
    static String bracketed(String name, @Nullable Origin origin) {
        Matcher matcher = ROUTE_PART.matcher(name);
        if (!matcher.matches()) {
            return name;
        }
        String account =
                matcher.group(3) != null ? matcher.group(3) : asWritten(origin).orElse(matcher.group(2));
        return matcher.group(1) + "[" + account + "]" + matcher.group(4);
    }

    static void requireExact(String variable) {
        Matcher matcher = VARIABLE.matcher(variable);
        if (matcher.matches() && !matcher.group(1).matches("\\d+")) {
            throw new ConfigurationException(variable + " cannot say the case or punctuation of its account. "
                    + "Set accounts that are not numbers in a file, an argument or SPRING_APPLICATION_JSON.");
        }
    }

    /** The text of the key above a value in a YAML file, if YAML took that key for a number or a boolean. */
    private static Optional<String> asWritten(@Nullable Origin origin) {
        if (!(origin instanceof TextResourceOrigin text)) {
            return Optional.empty();
        }
        Resource file = text.getResource();
        TextResourceOrigin.Location value = text.getLocation();
        if (file == null || value == null || !String.valueOf(file.getFilename()).matches("(?i).*\\.ya?ml")) {
            return Optional.empty();
        }
        try (Reader reader = new InputStreamReader(file.getInputStream(), UTF_8)) {
            return StreamSupport.stream(new Yaml().composeAll(reader).spliterator(), false)
                    .flatMap(AccountKeys::entries)
                    .filter(entry -> children(entry.getValueNode()).anyMatch(part -> isAt(part.getValueNode(), value)))
                    .map(NodeTuple::getKeyNode)
                    .filter(key -> key instanceof ScalarNode && !key.getTag().equals(Tag.STR))
                    .map(key -> ((ScalarNode) key).getValue())
                    // An alias shares one value among several keys, so its place names none of them.
                    .reduce((one, another) -> {
                        throw new ConfigurationException(
                                "The accounts %s and %s in %s share a YAML alias. Put their keys in quotes."
                                        .formatted(one, another, file.getFilename()));
                    });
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

    private static boolean isAt(Node node, TextResourceOrigin.Location location) {
        return node.getStartMark().getLine() == location.getLine()
                && node.getStartMark().getColumn() == location.getColumn();
    }
}
