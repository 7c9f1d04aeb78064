package io.dateline.spring.actuate;

import static java.util.stream.Collectors.joining;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.Lifetime;
import io.dateline.sync.SyncOptions;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/**
 * The parameters of one request to the endpoint, as a person typed them. Names match in any letter case, with or without
 * hyphens and underscores. Whatever is malformed is refused with an {@link InvalidRequestException}.
 */
public final class Arguments {
    /** The parameters that {@link #scope} reads. */
    static final String SCOPE = "accounts percent except cutover until";

    /** The parameters that {@link #options} and {@link #lifetime} read. */
    static final String OPTIONS = "rowsPerSecond parallelism splits examples yielding followInterval lifetime";

    private static final Map<String, String> ALIASES = Map.of("account", "accounts", "from", "cutover");

    private final Map<String, String> typedNames = new HashMap<>();
    private final Map<String, String> values = new HashMap<>();
    private final String operator;

    Arguments(Map<String, ?> given, @Nullable Principal principal) {
        operator = principal == null ? "anonymous" : principal.getName();
        given.forEach((typed, value) -> {
            String name = ALIASES.getOrDefault(plain(typed), plain(typed));
            String earlier = typedNames.put(name, typed);
            if (earlier != null) {
                throw new InvalidRequestException(
                        "'%s' and '%s' are one parameter. Keep one.".formatted(earlier, typed));
            }
            // A parameter that a query string repeats arrives as a list.
            values.put(
                    name,
                    value instanceof List<?> repeated
                            ? repeated.stream().map(String::valueOf).collect(joining(", "))
                            : Objects.toString(value, "").strip());
        });
    }

    static String plain(String name) {
        return name.replaceAll("[-_\\s]", "").toLowerCase(Locale.ROOT);
    }

    /** The items of a list of names or numbers, none of which has a space. */
    static List<String> words(String list) {
        return Arrays.stream(list.split("[,;\"\\s\\h]+"))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    /** Who the audit log names. */
    String operator() {
        return operator;
    }

    /** Refuses every parameter but these. Each argument may hold several names, with spaces between. */
    Arguments only(String... names) {
        List<String> known = words(String.join(" ", names));
        typedNames.forEach((name, typed) -> {
            if (known.stream().noneMatch(each -> plain(each).equals(name))) {
                throw new InvalidRequestException("This operation has no parameter '%s'. It takes %s."
                        .formatted(typed, known.isEmpty() ? "none" : String.join(", ", known)));
            }
        });
        return this;
    }

    /** Empty if the parameter is absent or blank, as an unfilled field of a form is. */
    Optional<String> text(String name) {
        return Optional.ofNullable(values.get(plain(name))).filter(value -> !value.isEmpty());
    }

    String required(String name) {
        return text(name).orElseThrow(() -> new InvalidRequestException("This operation needs '" + name + "'."));
    }

    /** False if absent. A blank one is refused, since {@code ?dryRun} alone is surely not meant as false. */
    boolean flag(String name) {
        String value = values.getOrDefault(plain(name), "false");
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw malformed(name, value, "true or false");
        };
    }

    Optional<Integer> number(String name, int least, int most) {
        return text(name).map(value -> number(name, value, least, most));
    }

    /** Whole percentages that rise to 100, as in {@code 1, 10%, 100}. */
    int[] percents(String name) {
        int[] percents = words(text(name).orElse("").replace('%', ' ')).stream()
                .mapToInt(value -> number(name, value, 1, 100))
                .toArray();
        if (IntStream.range(1, percents.length).anyMatch(i -> percents[i] <= percents[i - 1])
                || (percents.length > 0 && percents[percents.length - 1] < 100)) {
            throw malformed(
                    name,
                    required(name),
                    "rising, and end with 100 so that no account is left unmoved, as in 1, 10, 100");
        }
        return percents;
    }

    private Optional<Duration> duration(String name) {
        return text(name).map(value -> {
            try {
                return DurationStyle.detectAndParse(value.replace(" ", ""), ChronoUnit.SECONDS);
            } catch (IllegalArgumentException e) {
                throw malformed(name, value, "a duration, such as 30s or 5m");
            }
        });
    }

    /** Dates without an offset are in the tables' zone, and are refused if that leaves a doubt. */
    private Optional<Instant> time(String name, Set<ZoneId> zones) {
        return text(name).map(value -> {
            List<Instant> times = zones.stream()
                    .map(zone -> Route.parseCutover(value, zone))
                    .distinct()
                    .toList();
            if (times.size() > 1) {
                throw malformed(
                        name,
                        value,
                        "a time with an offset, such as 2026-03-01T00:00Z, since the tables are in the zones "
                                + zones.stream().map(ZoneId::getId).sorted().toList());
            }
            return times.get(0);
        });
    }

    /** The whole request, as a move of this kind. */
    Move move(Move.Kind kind, Set<ZoneId> zones) {
        boolean ofCutover = kind == Move.Kind.CUTOVER;
        only(
                ofCutover ? "cutover accounts percent except" : "phase " + SCOPE,
                "force dryRun",
                kind == Move.Kind.ROLLBACK ? "partial" : "");
        String destination = required(ofCutover ? "cutover" : "phase");
        return new Move(
                kind,
                scope(zones, false),
                ofCutover ? null : Phase.parse(destination),
                flag("force"),
                flag("partial"),
                operator);
    }

    /** The usual options, with those that the request gives. */
    SyncOptions options(SyncOptions usual) {
        return new SyncOptions(
                count("rowsPerSecond").map(Long::valueOf).orElse(usual.rowsPerSecond()),
                text("yielding").isPresent() ? flag("yielding") : usual.yielding(),
                count("parallelism").orElse(usual.parallelism()),
                count("splits").orElse(usual.splits()),
                count("examples").orElse(usual.examples()),
                duration("followInterval").orElse(usual.followInterval()));
    }

    Optional<Lifetime> lifetime() {
        return text("lifetime").map(Lifetime::parse);
    }

    Optional<Integer> count(String name) {
        return number(name, 0, Integer.MAX_VALUE);
    }

    /**
     * The rows that the request names.
     *
     * @param allByDefault whether naming no accounts means all. An empty list never does: it is a paste gone wrong.
     */
    Scope scope(Set<ZoneId> zones, boolean allByDefault) {
        boolean named = values.containsKey("accounts") || values.containsKey("percent");
        int percent = text("percent")
                .map(value -> number("percent", value.replaceFirst("\\s*%$", ""), 1, 100))
                .orElse(allByDefault && !named ? 100 : 0);
        List<String> accounts = Scope.split(text("accounts").orElse(""));
        if (percent == 0 && accounts.isEmpty()) {
            throw new InvalidRequestException("No account is named. Give 'accounts', or a 'percent' from 1 to 100.");
        }
        return new Scope(
                percent,
                accounts,
                Scope.split(text("except").orElse("")),
                time("cutover", zones).orElse(null),
                time("until", zones).orElse(null));
    }

    private static int number(String name, String value, int least, int most) {
        if (!value.matches("\\d{1,18}") || Long.parseLong(value) < least || Long.parseLong(value) > most) {
            throw malformed(name, value, "a whole number from %d to %d".formatted(least, most));
        }
        return Integer.parseInt(value);
    }

    private static InvalidRequestException malformed(String name, String value, String expected) {
        return new InvalidRequestException("'%s' must be %s, not '%s'.".formatted(name, expected, value));
    }
}
