package io.dateline.spring.internal.repository;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text of a {@code @Query} with a plain marker in place of each of Spring's placeholders.
 *
 * @param placeholders what each marker stands for, in their order
 */
record MarkedCql(String text, List<Placeholder> placeholders) {
    private static final Pattern PART = Pattern.compile(
            "'[^']*+'|\"[^\"]*+\"|\\$\\$.*?\\$\\$|(?:--|//)[^\\n\\r]*+|/\\*.*?\\*/"
                    + "|(?<expression>[?:][#$]\\{)|\\?(?<position>\\d{0,4})|:(?<name>[a-zA-Z_]\\w*+)",
            Pattern.DOTALL);

    sealed interface Placeholder {}

    /** {@code ?0}, or the nth bare {@code ?}, which Spring Data does not bind. */
    record Positional(int index, boolean bare) implements Placeholder {}

    /** {@code :name}. */
    record Named(String name) implements Placeholder {}

    /** {@code :#{...}} or {@code ?${...}}, without its first character. */
    record Evaluated(String text) implements Placeholder {}

    static MarkedCql of(String query) {
        StringBuilder text = new StringBuilder();
        List<Placeholder> placeholders = new ArrayList<>();
        Matcher part = PART.matcher(query);
        int copied = 0;
        int bare = 0;
        for (int from = 0; part.find(from); ) {
            String position = part.group("position");
            from = part.end();
            if (part.group("expression") != null) {
                from = afterClosingBrace(query, from);
                placeholders.add(new Evaluated(query.substring(part.start() + 1, from)));
            } else if (position != null) {
                placeholders.add(
                        new Positional(position.isEmpty() ? bare++ : Integer.parseInt(position), position.isEmpty()));
            } else if (part.group("name") != null) {
                placeholders.add(new Named(part.group("name")));
            } else {
                continue;
            }
            text.append(query, copied, part.start()).append('?');
            copied = from;
        }
        return new MarkedCql(text.append(query, copied, query.length()).toString(), placeholders);
    }

    boolean hasBareMarker() {
        return placeholders.stream().anyMatch(each -> each instanceof Positional positional && positional.bare());
    }

    private static int afterClosingBrace(String query, int from) {
        int at = from;
        for (int depth = 1; depth > 0 && at < query.length(); at++) {
            depth += query.charAt(at) == '{' ? 1 : query.charAt(at) == '}' ? -1 : 0;
        }
        return at;
    }
}
