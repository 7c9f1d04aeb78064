package io.dateline.spark;

import io.dateline.ConfigurationException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What a job's Spark settings say of the target.
 *
 * @param connector by the connector's own names; empty if the target is in legacy's cluster
 * @param keyspaces the target's name for each of legacy's keyspaces that has another there
 * @param limits the target's, which hold only if it has a cluster of its own
 * @param legacyLimits those of legacy's cluster
 */
record TargetSettings(
        Map<String, String> connector, Map<String, String> keyspaces, InLimits limits, InLimits legacyLimits) {
    private static final String OURS = "spark.dateline.";
    private static final String TARGET = OURS + "target.";
    private static final String LEGACY = OURS + "legacy.";
    private static final List<String> LIMITS = List.of(
            LEGACY + InLimits.PARTITIONS,
            LEGACY + InLimits.PRODUCT,
            TARGET + InLimits.PARTITIONS,
            TARGET + InLimits.PRODUCT);
    private static final String KEYSPACE = TARGET + "keyspace.";
    private static final String CONNECTORS = "spark.cassandra.";
    private static final List<String> ADDRESSES =
            List.of("connection.host", "connection.config.cloud.path", "connection.config.profile.path");

    static TargetSettings of(Map<String, String> spark) {
        Map<String, String> connector = new HashMap<>();
        Map<String, String> keyspaces = new HashMap<>();
        Map<String, String> limits = new HashMap<>();
        spark.forEach((key, value) -> {
            String lower = key.toLowerCase(Locale.ROOT);
            if (LIMITS.contains(lower)) {
                limits.put(lower, value);
            } else if (lower.startsWith(KEYSPACE)) {
                keyspaces.put(keyspace(key, key.substring(KEYSPACE.length())), keyspace(key, value));
            } else if (lower.startsWith(TARGET) && !lower.startsWith(TARGET + "keyspace")) {
                connector.put(CONNECTORS + key.substring(TARGET.length()), value);
            } else if (lower.startsWith(OURS)) {
                throw new ConfigurationException(
                        "There is no setting %s. The target takes the connector's settings under %s, and a keyspace's name as %s<its name in legacy>."
                                .formatted(key, OURS + "target", KEYSPACE));
            }
        });
        // Without one, the connector would take localhost for the target.
        if ((!connector.isEmpty() || limits.keySet().stream().anyMatch(key -> key.startsWith(TARGET)))
                && ADDRESSES.stream()
                        .allMatch(key ->
                                connector.getOrDefault(CONNECTORS + key, "").isBlank())) {
            throw new ConfigurationException(
                    "The target has settings but no address. Set %sconnection.host, or remove them if the tables move within legacy's cluster."
                            .formatted(TARGET));
        }
        return new TargetSettings(
                connector,
                keyspaces,
                InLimits.of(TARGET, key -> limits.get(TARGET + key)),
                InLimits.of(LEGACY, key -> limits.get(LEGACY + key)));
    }

    /** The values are left out, since one may be a password. */
    @Override
    public String toString() {
        return connector.keySet() + " " + keyspaces;
    }

    private static String keyspace(String key, String typed) {
        String name = typed.strip();
        if (!name.matches("\\w+|\"\\w+\"")) {
            throw new ConfigurationException("%s has '%s' where a keyspace's name belongs.".formatted(key, typed));
        }
        return name.startsWith("\"") ? name.substring(1, name.length() - 1) : name.toLowerCase(Locale.ROOT);
    }
}
