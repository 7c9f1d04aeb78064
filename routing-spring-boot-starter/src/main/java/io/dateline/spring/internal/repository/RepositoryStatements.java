package io.dateline.spring.internal.repository;

import io.dateline.ConfigurationException;
import io.dateline.Schema;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.spring.RoutedRepository;
import io.dateline.spring.internal.SimpleCql;
import io.dateline.spring.internal.mapping.EntityMapping;
import io.dateline.spring.internal.mapping.EntitySchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.repository.Repository;

/** The statements that a repository sends through the session, so that those which cannot be routed, or need what the target lacks, are known before they have run. */
public final class RepositoryStatements {
    private static final String NAMED_QUERIES = "META-INF/cassandra-named-queries.properties";

    private RepositoryStatements() {}

    /**
     * The CQL on the entity's table, by names such as {@code VehicleRepository.findByPlate}.
     *
     * @param ownImplementation whether Dateline's implementation serves the methods that it can
     * @throws ConfigurationException if Spring Data serves the whole repository, and could overwrite a newer document
     */
    public static Map<String, String> of(
            Class<?> repositoryInterface, EntityMapping mapping, boolean ownImplementation) {
        if (!ownImplementation) {
            requireNoVersions(
                    repositoryInterface,
                    mapping,
                    "is left to Spring Data (it is reactive, made by hand, without @DateRouted, or has a base class or factory bean of its own)");
        }
        Schema schema = EntitySchema.outline(mapping);
        Properties named = namedQueries(repositoryInterface);
        Map<String, String> statements = new LinkedHashMap<>();
        for (Method method : methods(repositoryInterface)) {
            String query = named.getProperty(
                    mapping.type().getSimpleName() + "." + method.getName(), Signature.annotatedQuery(method));
            MethodOutline outline = query != null || isDerived(method) ? outline(method, query, mapping, schema) : null;
            String cql = outline == null ? null : outline.cql();
            if (outline == null || cql == null || !isOn(mapping.table(), cql)) {
                continue;
            }
            String name = repositoryInterface.getSimpleName() + "." + method.getName();
            if (!ownImplementation || outline.obstacle() != null) {
                add(statements, name, cql);
            } else if (!outline.filtered().isEmpty()) {
                indexProbe(cql, outline.filtered()).ifPresent(probe -> add(statements, name, probe));
            }
        }
        return statements;
    }

    /** Refuses a repository whose entities Spring Data would save, if their documents may have versions. */
    static void requireNoVersions(Class<?> cause, EntityMapping mapping, String why) {
        if (!mapping.versionedColumns().isEmpty()) {
            throw new ConfigurationException(
                    mapping.table(),
                    ("%s %s, so Spring Data would save %s, and would not check %s for a newer release's documents. Use "
                                    + "@CompressedJson(versioned = false), or register converters to and from String for the types of those properties.")
                            .formatted(
                                    cause.getSimpleName(),
                                    why,
                                    mapping.type().getSimpleName(),
                                    mapping.versionedColumns()));
        }
    }

    /** Sorted, so that overloads have the same names in every instance. */
    private static List<Method> methods(Class<?> repository) {
        return Arrays.stream(repository.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .sorted(Comparator.comparing(Method::getName)
                        .thenComparing(method -> Arrays.toString(method.getParameterTypes())))
                .toList();
    }

    /** False for the methods of fragments, and for inherited ones, even where they are declared again. */
    private static boolean isDerived(Method method) {
        return Repository.class.isAssignableFrom(method.getDeclaringClass())
                && method.getDeclaringClass() != RoutedRepository.class
                && Arrays.stream(CassandraRepository.class.getMethods())
                        .noneMatch(inherited -> inherited.getName().equals(method.getName())
                                && inherited.getParameterCount() == method.getParameterCount());
    }

    /** Null for a name that is no query. It may be a base class's, and otherwise Spring Data says what is wrong with it. */
    private static @Nullable MethodOutline outline(
            Method method, @Nullable String query, EntityMapping mapping, Schema schema) {
        try {
            return MethodOutline.of(method, query == null ? null : MarkedCql.of(query), mapping, schema);
        } catch (RuntimeException noQuery) {
            return null;
        }
    }

    private static boolean isOn(String table, String cql) {
        return new CqlText(cql).tables().stream().anyMatch(name -> name.name().equals(table));
    }

    /** A method of Dateline's own can always be routed. This statement only shows which indexes it needs. */
    private static Optional<String> indexProbe(String cql, Set<String> filtered) {
        Cql.Single statement = (Cql.Single) new CqlText(cql).parse();
        List<String> conditions = statement.where().stream()
                .filter(relation -> relation.comparison() != Cql.Comparison.NE
                        && filtered.contains(SimpleCql.column(relation.left())))
                .map(relation -> DerivedCql.quoted(SimpleCql.column(relation.left())) + " "
                        + relation.comparison().cql() + " ?")
                .toList();
        return Optional.of("SELECT * FROM " + statement.table().span().in(cql) + " WHERE "
                        + String.join(" AND ", conditions) + " ALLOW FILTERING")
                .filter(probe -> !conditions.isEmpty());
    }

    private static void add(Map<String, String> statements, String name, String cql) {
        String key = name;
        for (int overload = 2; !statements.getOrDefault(key, cql).equals(cql); overload++) {
            key = name + "#" + overload;
        }
        statements.put(key, cql);
    }

    private static Properties namedQueries(Class<?> repository) {
        try {
            return PropertiesLoaderUtils.loadAllProperties(NAMED_QUERIES, repository.getClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + NAMED_QUERIES, e);
        }
    }
}
