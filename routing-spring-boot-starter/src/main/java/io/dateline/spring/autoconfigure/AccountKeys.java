package io.dateline.spring.autoconfigure;

import io.dateline.ConfigurationException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;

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

    /** The account above a value in a YAML file, if YAML took that key for a number or a boolean. */
    private static Optional<String> asWritten(@Nullable Origin origin) {
        // An alias shares one value among several keys, so its place names none of them.
        return WrittenYaml.outerKeys(origin).stream().reduce((one, another) -> {
            throw new ConfigurationException(
                    "The accounts %s and %s in %s share a YAML alias. Put their keys in quotes."
                            .formatted(one, another, origin));
        });
    }
}
