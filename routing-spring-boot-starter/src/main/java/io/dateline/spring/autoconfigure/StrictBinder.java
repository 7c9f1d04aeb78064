package io.dateline.spring.autoconfigure;

import static java.util.stream.Collectors.joining;

import io.dateline.ConfigurationException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Binds {@code dateline.*} with account keys exactly as they were written, and finds the properties that nothing read. */
final class StrictBinder {
    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("dateline");

    /** A YAML key with nothing under it arrives as an empty value. */
    private static final Pattern SECTION = Pattern.compile(
            "dateline(\\.(legacy|target|limits|control|journal|shadow|sync|keyspaces|tables(\\.[^.]+(\\.(route|accounts|legacy|target|target\\.options|rollup))?)?))?");

    /** A table with nothing under it, or only empty keys, is routed as it is. */
    private static final Pattern BARE_TABLE =
            Pattern.compile("dateline\\.tables(?:\\.([^.\\[]+)|\\.?\\[([^]]+)])(\\..+)?");

    private static final Pattern BARE_VARIABLE = Pattern.compile("(?i)dateline[_.]tables[_.]([a-z0-9]+)");

    /** A list where the map of tables belongs. */
    private static final Pattern TABLE_LIST = Pattern.compile("dateline\\.tables(\\[\\d+].*)?");

    /** Other software sets variables and system properties such as DATELINE_HOME, so only these are taken to be Dateline's. */
    private static final Pattern OWN = Pattern.compile(
            "(?i)dateline[_.]((legacy|target|limits|control|journal|shadow|sync|keyspaces|tables)[_.\\[].*|(rollups|(all|except)[-_]?tables)([_\\[].*)?)");

    private final Set<String> bareTables = new LinkedHashSet<>();
    private final List<ConfigurationPropertySource> sources = new ArrayList<>();
    private final Binder binder;
    private final Set<ConfigurationPropertyName> bound = new LinkedHashSet<>();
    private final BindHandler recorder = new BindHandler() {
        @Override
        public void onFinish(
                ConfigurationPropertyName name, Bindable<?> target, BindContext context, @Nullable Object result) {
            var property = context.getConfigurationProperty();
            if (property != null) {
                bound.add(property.getName());
            }
        }
    };

    StrictBinder(ConfigurableEnvironment environment) {
        List<PropertySource<?>> own = new ArrayList<>();
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof SystemEnvironmentPropertySource variables) {
                own.add(variables(variables));
            } else if (source instanceof EnumerablePropertySource<?> listed) {
                own.add(properties(listed));
            } else if (!ConfigurationPropertySources.isAttachedConfigurationPropertySource(source)) {
                own.add(source);
            }
        }
        ConfigurationPropertySources.from(own).forEach(sources::add);
        binder = new Binder(sources, new PropertySourcesPlaceholdersResolver(environment), Spellings.conversions());
    }

    <T> T bind(String name, Class<T> type) {
        return binder.bindOrCreate(name, Bindable.of(type), recorder);
    }

    <T> Optional<T> find(String name, Bindable<T> type) {
        return Optional.ofNullable(binder.bind(name, type).orElse(null));
    }

    /** The first element, after the prefix, of each property that has been bound. */
    List<String> keysUnder(String prefix) {
        ConfigurationPropertyName parent = ConfigurationPropertyName.of(prefix);
        return bound.stream()
                .filter(parent::isAncestorOf)
                .map(name -> name.getElement(parent.getNumberOfElements(), ConfigurationPropertyName.Form.DASHED))
                .distinct()
                .toList();
    }

    /** The keys under {@code dateline.tables} that have no settings. */
    Set<String> bareTables() {
        return bareTables;
    }

    void refuseUnknown() {
        Set<String> known = bound.stream().map(StrictBinder::letters).collect(Collectors.toSet());
        List<String> unknown = sources.stream()
                .flatMap(source ->
                        source instanceof IterableConfigurationPropertySource names ? names.stream() : Stream.empty())
                .filter(name -> ROOT.isAncestorOf(name) && !known.contains(letters(name)))
                .map(ConfigurationPropertyName::toString)
                .distinct()
                .toList();
        if (!unknown.isEmpty()) {
            throw new ConfigurationException("Dateline has no property " + String.join(" or ", unknown)
                    + ". Check its spelling and indentation against docs/configuration.md.");
        }
    }

    /** The same for every spelling of a name, and for all the elements of a list. */
    private static String letters(ConfigurationPropertyName name) {
        int last = name.getNumberOfElements() - 1;
        return IntStream.range(0, name.isNumericIndex(last) ? last : last + 1)
                .mapToObj(i -> name.getElement(i, ConfigurationPropertyName.Form.UNIFORM))
                .collect(joining());
    }

    /**
     * Gives a number back as the text that was typed, since Boot would round 2.5 to a whole number and take 3 for the fourth
     * phase. Text loses the spaces around it, unless it is a password.
     */
    private static Object asTyped(String name, Object value, @Nullable Origin origin) {
        boolean isPassword = name.toLowerCase(Locale.ROOT).endsWith("password");
        if (value instanceof Number) {
            String written = WrittenYaml.value(origin).orElse(value.toString());
            return isPassword ? written : written.replace("_", "");
        }
        return value instanceof CharSequence text && !isPassword
                ? text.toString().replaceAll("\\h", " ").strip()
                : value;
    }

    private PropertySource<?> variables(SystemEnvironmentPropertySource source) {
        Map<String, Object> own = new LinkedHashMap<>();
        source.getSource().forEach((name, value) -> {
            Matcher table = BARE_VARIABLE.matcher(name);
            if (table.matches() && value.toString().isEmpty()) {
                bareTables.add(table.group(1).toLowerCase(Locale.ROOT));
            } else if (OWN.matcher(name).matches() && !name.startsWith("dateline.")) {
                AccountKeys.requireExact(name);
                own.put(name, asTyped(name, value, null));
            } else if (name.startsWith("dateline.")) {
                own.put(AccountKeys.bracketed(name, null), asTyped(name, value, null));
            }
        });
        return new SystemEnvironmentPropertySource(source.getName(), own);
    }

    private PropertySource<?> properties(EnumerablePropertySource<?> source) {
        boolean shared = source.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
        Map<String, Object> own = new LinkedHashMap<>();
        for (String name : source.getPropertyNames()) {
            boolean ours = name.regionMatches(true, 0, "dateline.", 0, 9) && !name.startsWith("dateline.testkit.");
            Object value = ours && (!shared || OWN.matcher(name).matches()) ? source.getProperty(name) : null;
            boolean empty = value != null && value.toString().matches("|\\{}");
            Matcher table = BARE_TABLE.matcher(name);
            boolean ofTable = table.matches();
            boolean bare = ofTable && table.group(3) == null;
            if (value != null && !empty && (bare || TABLE_LIST.matcher(name).matches())) {
                throw new ConfigurationException(
                        name
                                + " cannot have that value. Under dateline.tables, each table is a key, with its settings or nothing under it, as in dateline.tables.driver= or {driver: , event: {split: month}}.");
            }
            if (empty && ofTable) {
                bareTables.add(table.group(table.group(1) != null ? 1 : 2));
            }
            if (value != null && !(empty && (bare || SECTION.matcher(name).matches()))) {
                Origin origin = OriginLookup.getOrigin(source, name);
                own.put(
                        AccountKeys.bracketed(name, origin),
                        OriginTrackedValue.of(asTyped(name, value, origin), origin));
            }
        }
        return new OriginTrackedMapPropertySource(source.getName(), own);
    }
}
