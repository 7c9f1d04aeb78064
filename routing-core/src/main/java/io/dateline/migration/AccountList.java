package io.dateline.migration;

import io.dateline.InvalidRequestException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a list of accounts as people type it, or paste it from a query or a spreadsheet. */
final class AccountList {
    private static final String OPENING_QUOTES = "\"'“„‘";

    /** A name in quotes, in which a double quote is written twice; or else the text up to the next separator. */
    private static final Pattern ITEM = Pattern.compile(
            "(?:\"(?<csv>(?:[^\"]|\"\")*+)\"|['“„‘](?<quoted>\\V*?)['”“’])(?=[,;\\s\\h]|$)|[^,;\\s\\h\\v][^,;\\t\\v]*");

    /** Digits in groups of three, as a spreadsheet shows a large number. */
    private static final Pattern GROUPED_DIGITS =
            Pattern.compile("-?(\\d{1,3})([,\\h&&[^\\t]])\\d{3}(?:\\2\\d{3}){0,5}");

    /** Separators that a number never has within it. */
    private static final Pattern CLEAR_SEPARATORS = Pattern.compile("\\h*(?:[;\\t\\v]|,(?!\\d))[;\\h\\v]*");

    /** What a file or a web page adds that nobody sees: a byte order mark, a zero-width space or a word joiner. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\uFEFF\\u200B\\u2060]");

    private AccountList() {}

    static List<String> split(String pasted) {
        String text = INVISIBLE.matcher(pasted).replaceAll("").strip();
        refuseGroupedDigits(text);
        Set<String> accounts = new LinkedHashSet<>();
        for (Matcher item = ITEM.matcher(text); item.find(); ) {
            if (item.group("csv") != null) {
                accounts.add(item.group("csv").replace("\"\"", "\""));
            } else if (item.group("quoted") != null) {
                accounts.add(item.group("quoted"));
            } else {
                accounts.addAll(words(item.group()));
            }
        }
        return new ArrayList<>(accounts);
    }

    /** Spaces separate only identifiers that have digits, since a name may have spaces of its own. */
    private static List<String> words(String unquoted) {
        List<String> words = Arrays.asList(unquoted.split("\\h+"));
        if (words.stream().anyMatch(word -> OPENING_QUOTES.indexOf(word.charAt(0)) >= 0)) {
            throw new InvalidRequestException(
                    "The quotes in %s do not enclose one account. Put each account in double quotes, with commas between them."
                            .formatted(unquoted.strip()));
        }
        if (words.size() > 1 && !words.stream().allMatch(word -> word.chars().anyMatch(Character::isDigit))) {
            throw new InvalidRequestException(
                    "'%s' could be one account or %d. Put one account in double quotes, or commas between several."
                            .formatted(unquoted.strip(), words.size()));
        }
        return words;
    }

    /** A whole list such as {@code 100,200,300} is taken as it looks. Beside other items, it looks like one number. */
    private static void refuseGroupedDigits(String text) {
        String[] parts = CLEAR_SEPARATORS.split(text);
        for (String part : parts) {
            Matcher number = GROUPED_DIGITS.matcher(part);
            if (number.matches() && (parts.length > 1 || number.group(1).length() < 3)) {
                throw new InvalidRequestException(
                        "'%s' could be one number or several accounts. Write one as %s, or put a comma and a space between several."
                                .formatted(part, part.replace(number.group(2), "")));
            }
        }
    }
}
