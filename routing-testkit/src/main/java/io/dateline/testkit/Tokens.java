package io.dateline.testkit;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A run of CQL tokens. Searches ignore letter case, literals, comments and whatever is inside brackets. */
record Tokens(String source, List<Token> list) {
    private static final Pattern TOKEN = Pattern.compile(
            "(?<comment>(?:--|//)[^\\n]*|/\\*.*?\\*/)"
                    + "|'[^']*+(?:''[^']*+)*+'|\"[^\"]*+(?:\"\"[^\"]*+)*+\"|\\$\\$.*?\\$\\$|\\w++|[<>!]=|\\S",
            Pattern.DOTALL);

    /** {@code marker} is a bind marker's position among the statement's markers, and otherwise -1. */
    record Token(String text, int start, int end, int depth, int marker) {
        boolean is(String word) {
            return text.equalsIgnoreCase(word);
        }

        boolean isMarker() {
            return marker >= 0;
        }

        /** The identifier as the schema spells it. */
        String name() {
            String name = text.startsWith(":") ? text.substring(1) : text;
            return name.length() > 1 && name.startsWith("\"")
                    ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
                    : name.toLowerCase(Locale.ROOT);
        }
    }

    static Tokens of(String cql) {
        List<Token> tokens = new ArrayList<>();
        Deque<String> brackets = new ArrayDeque<>();
        int markers = 0;
        Matcher matcher = TOKEN.matcher(cql);
        while (matcher.find()) {
            String text = matcher.group();
            int start = matcher.start();
            int end = matcher.end();
            if (matcher.group("comment") != null || text.equals(";")) {
                continue;
            }
            boolean named = text.equals(":") && !followsMapKey(tokens, brackets) && matcher.find();
            if (named) {
                text += matcher.group();
                end = matcher.end();
            }
            if (List.of(")", "]", "}").contains(text)) {
                brackets.poll();
            }
            tokens.add(new Token(text, start, end, brackets.size(), named || text.equals("?") ? markers++ : -1));
            if (List.of("(", "[", "{").contains(text)) {
                brackets.push(text);
            }
        }
        return new Tokens(cql, tokens);
    }

    private static boolean followsMapKey(List<Token> before, Deque<String> brackets) {
        return "{".equals(brackets.peek())
                && !List.of("{", ",", ":")
                        .contains(before.get(before.size() - 1).text());
    }

    int size() {
        return list.size();
    }

    boolean isEmpty() {
        return list.isEmpty();
    }

    /** Past either end, a token that matches nothing. */
    Token get(int index) {
        return index >= 0 && index < size() ? list.get(index) : new Token("", 0, 0, 0, -1);
    }

    String text() {
        return isEmpty() ? "" : source.substring(get(0).start(), get(size() - 1).end());
    }

    Tokens slice(int from, int to) {
        int end = Math.max(0, Math.min(to, size()));
        return new Tokens(source, list.subList(Math.min(from, end), end));
    }

    Tokens skip(int count) {
        return slice(count, size());
    }

    /** Without the enclosing brackets. */
    Tokens inside() {
        return slice(1, size() - 1);
    }

    boolean startsWith(String phrase) {
        return matchesAt(0, phrase.split(" "));
    }

    boolean contains(String phrase) {
        return indexOf(phrase) < size();
    }

    /** Where the earliest of the phrases begins, or the size. */
    int indexOf(String... phrases) {
        int earliest = size();
        for (String phrase : phrases) {
            String[] words = phrase.split(" ");
            for (int i = 0; i < earliest; i++) {
                if (get(i).depth() == get(0).depth() && matchesAt(i, words)) {
                    earliest = i;
                }
            }
        }
        return earliest;
    }

    Tokens before(String... phrases) {
        return slice(0, indexOf(phrases));
    }

    /** What follows the word; nothing if it is absent. */
    Tokens after(String word) {
        return skip(indexOf(word) + 1);
    }

    List<Tokens> split(String separator) {
        List<Tokens> parts = new ArrayList<>();
        for (Tokens rest = this; !rest.isEmpty(); rest = rest.after(separator)) {
            parts.add(rest.before(separator));
        }
        return parts;
    }

    /** The first argument of each call of the function, at any depth. */
    List<Token> callsOf(String function) {
        List<Token> arguments = new ArrayList<>();
        for (int i = 0; i < size(); i++) {
            if (matchesAt(i, function, "(")) {
                arguments.add(get(i + 2));
            }
        }
        return arguments;
    }

    /** The whole statement, with other text in place of these tokens. */
    String replaceWith(String replacement) {
        return isEmpty()
                ? source
                : source.substring(0, get(0).start())
                        + replacement
                        + source.substring(get(size() - 1).end());
    }

    private boolean matchesAt(int index, String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!get(index + i).is(words[i])) {
                return false;
            }
        }
        return true;
    }
}
