package io.dateline.spring.autoconfigure;

import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Split;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.converter.GenericConverter;
import org.springframework.core.convert.support.GenericConversionService;
import org.springframework.util.unit.DataSize;

/** Rewrites the common spellings of a value to the one that Boot knows, and leaves the conversion to Boot. */
final class Spellings implements GenericConverter {
    private static final Pattern WORD = Pattern.compile("\\p{L}+");

    /** Boot's spelling, by a pattern of the others. */
    private static final Map<String, String> DURATION_UNITS = Map.of(
            "ms",
            "millis|milliseconds?",
            "s",
            "secs?|seconds?",
            "m",
            "mins?|minutes?",
            "h",
            "hrs?|hours?",
            "d",
            "days?");

    private static final Map<String, String> PERIOD_UNITS =
            Map.of("d", "days?", "w", "wks?|weeks?", "m", "mos?|months?", "y", "yrs?|years?");
    private static final Map<String, String> TIME_UNITS = Map.of(
            "seconds", "s|secs?|second",
            "milliseconds", "ms|millis|millisecond",
            "microseconds", "[uµ]s|micros|microsecond",
            "nanoseconds", "ns|nanos|nanosecond");
    private static final Map<String, String> PERIODS = Map.of(
            "hour", "hours|hourly",
            "day", "days|daily",
            "week", "weeks|weekly",
            "month", "months|monthly",
            "year", "years|yearly|annual|annually");

    private static final Map<Class<?>, UnaryOperator<String>> REWRITES = Map.ofEntries(
            Map.entry(Duration.class, text -> respelt(text, DURATION_UNITS)),
            Map.entry(Period.class, text -> respelt(text, PERIOD_UNITS)),
            Map.entry(TimeUnit.class, text -> respelt(text, TIME_UNITS)),
            Map.entry(Split.class, text -> respelt(text, PERIODS)),
            Map.entry(Layout.Slot.class, text -> respelt(text, PERIODS)),
            Map.entry(Phase.class, text -> Phase.parse(text).name()),
            Map.entry(DataSize.class, text -> text.toUpperCase(Locale.ROOT)),
            Map.entry(ZoneId.class, Spellings::zone),
            Map.entry(Double.class, text -> text.replaceFirst("%$", "")),
            Map.entry(Integer.class, Spellings::ungrouped),
            Map.entry(Long.class, Spellings::ungrouped));

    private Spellings() {}

    static ConversionService conversions() {
        GenericConversionService conversions = new ApplicationConversionService();
        conversions.addConverter(new Spellings());
        return conversions;
    }

    @Override
    public Set<ConvertiblePair> getConvertibleTypes() {
        return REWRITES.keySet().stream()
                .map(type -> new ConvertiblePair(String.class, type))
                .collect(Collectors.toSet());
    }

    @Override
    public @Nullable Object convert(@Nullable Object source, TypeDescriptor from, TypeDescriptor to) {
        if (!(source instanceof String text) || text.isEmpty()) {
            return null;
        }
        String known = REWRITES.getOrDefault(to.getObjectType(), UnaryOperator.identity())
                .apply(text);
        return ApplicationConversionService.getSharedInstance().convert(known, from, to);
    }

    private static String respelt(String text, Map<String, String> spellings) {
        return WORD.matcher(text)
                .replaceAll(word -> spellings.entrySet().stream()
                        .filter(spelling ->
                                word.group().toLowerCase(Locale.ROOT).matches(spelling.getValue()))
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElse(word.group()))
                .replaceAll("(?<=\\d) (?=\\p{L})|(?<=\\p{L}) (?=\\d)", "");
    }

    private static String zone(String text) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(text.replace(' ', '_')::equalsIgnoreCase)
                .findFirst()
                .orElse(text.toUpperCase(Locale.ROOT));
    }

    /** A dot is left in, and so refused: 10.000 is ten to some people and ten thousand to others. */
    private static String ungrouped(String text) {
        return text.replaceAll("(?<=\\d)[,_](?=\\d{3}(?!\\d))", "");
    }
}
