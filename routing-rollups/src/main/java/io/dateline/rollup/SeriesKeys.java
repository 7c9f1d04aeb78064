package io.dateline.rollup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.InvalidRequestException;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The stored names of series, as in {@code 1|push_sent|os=ios|via=rest}: the format's version, the event, and the
 * dimensions in the order of their names' code points. A backslash precedes each backslash, bar and equals sign in a
 * text, so no two series share a name.
 */
record SeriesKeys(String table, int maxDimensions) {
    private static final String VERSION = "1";

    /** Account and series together, well within the smallest partition key that a store allows. */
    private static final int MAX_BYTES = 1024;

    private static final Comparator<String> BY_CODE_POINT =
            Comparator.comparing(name -> name.getBytes(UTF_8), Arrays::compareUnsigned);

    String of(Series series) {
        return String.join("", parts(series));
    }

    /** The series itself, and each that has only some of its dimensions. */
    List<String> combinations(Series series) {
        if (series.dimensions().size() > maxDimensions) {
            throw new InvalidRequestException(
                    table,
                    "%s has %d dimensions, and the rollup's max-dimensions is %d. Each doubles the rows of an event."
                            .formatted(series.event(), series.dimensions().size(), maxDimensions));
        }
        List<String> parts = parts(series);
        List<String> keys = new ArrayList<>(parts.subList(0, 1));
        for (String dimension : parts.subList(1, parts.size())) {
            for (String without : List.copyOf(keys)) {
                keys.add(without + dimension);
            }
        }
        return keys;
    }

    private List<String> parts(Series series) {
        List<String> parts = new ArrayList<>();
        parts.add(VERSION + "|" + escape(series.event()));
        series.dimensions().entrySet().stream()
                .sorted(Map.Entry.comparingByKey(BY_CODE_POINT))
                .forEach(entry -> parts.add("|" + escape(entry.getKey()) + "=" + escape(entry.getValue())));
        int bytes = storedSize(series.account() + "|" + String.join("", parts)) - 1;
        if (bytes > MAX_BYTES) {
            throw new InvalidRequestException(
                    table,
                    "the account, event and dimensions of a series take %d bytes, and the limit is %d. Shorten them."
                            .formatted(bytes, MAX_BYTES));
        }
        return parts;
    }

    /** Half a surrogate pair would be stored as '?', and so collide with one. */
    private int storedSize(String text) {
        try {
            return UTF_8.newEncoder().encode(CharBuffer.wrap(text)).remaining();
        } catch (CharacterCodingException e) {
            throw new InvalidRequestException(
                    "Table %s: a series holds half of a surrogate pair. Cut texts only between characters."
                            .formatted(table),
                    e);
        }
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("|", "\\|").replace("=", "\\=");
    }
}
