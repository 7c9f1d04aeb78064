package io.dateline.internal.layout;

import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Split;
import io.dateline.internal.model.TimeRange;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.WeekFields;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Maps periods to physical table names and back. As in CQL, a pattern's own text is lower-cased unless the whole
 * pattern is in double quotes.
 */
public final class TableNames {
    private static final Pattern BRACES = Pattern.compile("\\{([^{}]*)}");
    private static final Pattern DATES =
            Pattern.compile("(?i)\\{(?!\\s*table\\s*})[^{}]*}(?:.*\\{(?!\\s*table\\s*})[^{}]*})?");
    private static final Pattern DATE_LETTERS = Pattern.compile("[yYMdw_]+");
    private static final Pattern LEGAL = Pattern.compile("\\w+");
    private static final int PORTABLE_LENGTH = 48;
    private static final LocalDate FIRST_SAMPLE = LocalDate.of(2024, 1, 1);

    private final Periods periods;
    private final DateTimeFormatter format;
    private final @Nullable String overflow;

    /** A layout with neither a split nor a pattern has the table's own name. */
    public TableNames(String table, Layout layout, ZoneId zone) {
        this.periods = new Periods(layout.split(), zone);
        if (layout.pattern() == null && layout.split() == Split.NONE) {
            this.format = new DateTimeFormatterBuilder().appendLiteral(table).toFormatter();
            this.overflow = null;
            return;
        }
        String pattern = layout.pattern() == null
                ? usualPattern(layout.split())
                : layout.pattern().strip();
        try {
            this.format = compile(table, pattern, layout.split());
            check(pattern);
            this.overflow = layout.split() == Split.NONE ? null : overflowName(table, pattern);
        } catch (IllegalArgumentException e) {
            throw new ConfigurationException(
                    "Table %s: the pattern %s %s. For split %s, set the layout's 'pattern' to one like %s."
                            .formatted(
                                    table,
                                    pattern,
                                    e.getMessage(),
                                    layout.split(),
                                    fittingPattern(table, layout.split())),
                    e);
        }
    }

    /** The layout with the names that it has by default in the keyspace of the generation before it. */
    public static Layout beside(Layout layout, int generation) {
        String name = "{table}_v" + (generation + 1);
        if (layout.pattern() != null || (generation == 1 && layout.split() != Split.NONE)) {
            return layout;
        }
        return layout.withPattern(
                layout.split() == Split.NONE
                        ? name
                        : usualPattern(layout.split()).replace("{table}", name));
    }

    /** Whether a table is among some names as typed, each of which may end with a star that stands for anything. */
    public static boolean isAmong(String table, Collection<String> typed) {
        return typed.stream()
                .map(String::strip)
                .anyMatch(name -> name.endsWith("*")
                        ? table.regionMatches(true, 0, name, 0, name.length() - 1)
                        : table.equalsIgnoreCase(name));
    }

    /** The usual pattern, with no more of the table's name than leaves room for the rest. */
    public static String fittingPattern(String table, Split split) {
        String usual = usualPattern(split);
        int room = PORTABLE_LENGTH - usual.replaceAll("\\{table}|[{}]", "").length();
        return table.length() <= room ? usual : usual.replace("{table}", table.substring(0, room));
    }

    /** Whether every store takes these names. */
    public boolean arePortable() {
        return sample().length() <= PORTABLE_LENGTH;
    }

    public Periods periods() {
        return periods;
    }

    /** In a split, all time is the period of the overflow table. */
    public boolean isOverflow(TimeRange period) {
        return overflow != null && period.equals(TimeRange.ALL);
    }

    public String nameOf(TimeRange period) {
        if (overflow != null && isOverflow(period)) {
            return overflow;
        }
        return format.format(periods.split() == Split.NONE ? FIRST_SAMPLE : periods.firstDay(period.from()));
    }

    /** The period of the table with this name, if the pattern gives that name. */
    public Optional<TimeRange> periodOf(String name) {
        return (periods.split() == Split.NONE
                        ? Optional.of(TimeRange.ALL)
                        : dayOf(name)
                                .map(day -> periods.containing(
                                        periods.startingOn(day).from())))
                .filter(period -> nameOf(period).equals(name));
    }

    /** The name of the table for rows whose period has none; empty if there is no split. */
    public Optional<String> overflow() {
        return Optional.ofNullable(overflow);
    }

    /** One name, which tells whether two patterns are the same however they were spelled. */
    public String sample() {
        return format.format(FIRST_SAMPLE);
    }

    private Optional<LocalDate> dayOf(String name) {
        try {
            return Optional.of(LocalDate.parse(name, format));
        } catch (DateTimeParseException notOneOfOurs) {
            return Optional.empty();
        }
    }

    /** Puts a word in place of the pattern's date. A name that is then too long ends with a hash of the whole. */
    private static String overflowName(String table, String pattern) {
        String name = compile(table, DATES.matcher(pattern).replaceFirst("overflow"), Split.NONE)
                .format(FIRST_SAMPLE);
        return name.length() <= PORTABLE_LENGTH
                ? name
                : "%s_%08x".formatted(name.substring(0, PORTABLE_LENGTH - 9), name.hashCode());
    }

    private static String usualPattern(Split split) {
        return switch (split) {
            case NONE -> "{table}_v2";
            case DAY, WEEK -> "{table}_{yyyy_MM_dd}";
            case MONTH -> "{table}_{yyyy_MM}";
            case YEAR -> "{table}_{yyyy}";
        };
    }

    private static DateTimeFormatter compile(String table, String pattern, Split split) {
        boolean quoted = pattern.length() > 2 && pattern.startsWith("\"") && pattern.endsWith("\"");
        String body = quoted ? pattern.substring(1, pattern.length() - 1) : pattern;
        UnaryOperator<String> literal = text -> quoted ? text : text.toLowerCase(Locale.ROOT);
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder();
        StringBuilder letters = new StringBuilder();
        Matcher braces = BRACES.matcher(body);
        int end = 0;
        for (; braces.find(); end = braces.end()) {
            builder.appendLiteral(literal.apply(body.substring(end, braces.start())));
            String inside = braces.group(1).strip();
            if (inside.equalsIgnoreCase("table")) {
                builder.appendLiteral(table);
            } else if (split == Split.NONE) {
                throw new IllegalArgumentException("has a date, but the table is not split");
            } else if (DATE_LETTERS.matcher(inside).matches() && !inside.contains("MMM")) {
                builder.appendPattern(inside);
                letters.append(inside);
            } else {
                throw new IllegalArgumentException(
                        "has {" + inside + "}, but only yyyy, yy, MM, M, dd and d, or YYYY with ww or w, are known");
            }
        }
        builder.appendLiteral(literal.apply(body.substring(end)));
        if (letters.indexOf("Y") >= 0 && letters.indexOf("w") < 0) {
            throw new IllegalArgumentException(
                    "has YYYY, the week-based year, which is wrong around New Year: use yyyy");
        }
        if (letters.indexOf("w") >= 0) {
            builder.parseDefaulting(WeekFields.ISO.dayOfWeek(), 1);
        } else if (split == Split.MONTH || split == Split.YEAR) {
            builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
            if (split == Split.YEAR) {
                builder.parseDefaulting(ChronoField.MONTH_OF_YEAR, 1);
            }
        }
        // This locale's weeks are ISO's.
        return builder.toFormatter(Locale.UK);
    }

    /** A name that can be read back as its own period is shared with no other period. */
    private void check(String pattern) {
        LocalDate day = FIRST_SAMPLE;
        for (int i = 0; i < (periods.split() == Split.DAY ? 400 : 60); i++, day = periods.next(day)) {
            String name = format.format(day);
            if (!LEGAL.matcher(name).matches()
                    || (name.length() > PORTABLE_LENGTH && !pattern.equals(usualPattern(Split.NONE)))) {
                throw new IllegalArgumentException("gives %s, but a name is at most %d letters, digits and underscores"
                        .formatted(name, PORTABLE_LENGTH));
            }
            if (periods.split() != Split.NONE && !dayOf(name).equals(Optional.of(day))) {
                throw new IllegalArgumentException(
                        pattern.contains("{")
                                ? "gives %s for %s, which does not identify that period".formatted(name, day)
                                : "has no date in braces");
            }
        }
    }
}
