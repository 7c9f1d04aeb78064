package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.InvalidRequestException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.cassandra.repository.query.CassandraQueryMethod;
import org.springframework.data.repository.core.NamedQueries;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.RepositoryQuery;

/** Chooses, for each declared method of one repository, between Dateline's implementation and Spring Data's. */
final class RoutedQueries {
    private static final Logger LOG = LoggerFactory.getLogger(RoutedQueries.class);

    private final EntityTable table;
    private final RepositoryMetadata repository;
    private final @Nullable NamedQueries named;
    private final Set<String> refused = new TreeSet<>();

    private RoutedQueries(EntityTable table, RepositoryMetadata repository, @Nullable NamedQueries named) {
        this.table = table;
        this.repository = repository;
        this.named = named;
    }

    /** Puts Dateline's queries in the place of Spring Data's, where it has one. Refuses all the methods that neither can serve. */
    static void replace(
            Map<Method, RepositoryQuery> queries,
            EntityTable table,
            RepositoryMetadata repository,
            @Nullable NamedQueries named) {
        RoutedQueries choice = new RoutedQueries(table, repository, named);
        for (Map.Entry<Method, RepositoryQuery> query : queries.entrySet()) {
            query.setValue(choice.choose(query.getKey(), query.getValue()));
        }
        if (!choice.refused.isEmpty()) {
            throw new ConfigurationException(
                    table.mapping().table(),
                    ("only Spring Data could run the methods below, and it maps the JSON in %s only as part of the entity. Change them, or "
                                    + "register converters to and from String for the types of those @CompressedJson properties.%n%s")
                            .formatted(
                                    table.mapping().documentColumns(),
                                    String.join(System.lineSeparator(), choice.refused)));
        }
    }

    private RepositoryQuery choose(Method method, RepositoryQuery springs) {
        CassandraQueryMethod queryMethod = (CassandraQueryMethod) springs.getQueryMethod();
        Signature signature = new Signature(queryMethod, method, repository, table.template());
        String text = named != null && named.hasQuery(queryMethod.getNamedQueryName())
                ? named.getQuery(queryMethod.getNamedQueryName())
                : Signature.annotatedQuery(method);
        MarkedCql query = text == null ? null : MarkedCql.of(text);
        MethodOutline outline =
                MethodOutline.of(method, query, table.mapping(), table.rows().schema());
        boolean documents = meetsDocuments(signature, outline.cql());
        String obstacle = outline.obstacle();
        if (obstacle == null) {
            try {
                DeclaredMethod own = query == null
                        ? DerivedMethods.derive(table, signature)
                        : CqlMethods.bind(table, signature, query);
                boolean springCan = outline.cql() != null
                        && !documents
                        && !(own instanceof RemoveMethod)
                        && (query == null || !query.hasBareMarker());
                return new RoutedQuery(own, springCan ? springs : null, outline);
            } catch (InvalidRequestException e) {
                obstacle = e.getMessage();
            }
        }
        String name = repository.getRepositoryInterface().getSimpleName() + "." + method.getName();
        // Spring's converter reads the documents of a whole entity, but takes none as an argument.
        if (documents && (signature.element() != table.mapping().type() || namesDocument(outline.cql()))) {
            refused.add("  " + name + ": " + obstacle);
        } else {
            LOG.info("{} is left to Spring Data, over the routed session. {}", name, obstacle);
        }
        return springs;
    }

    /** Whether Spring's converter might be given a typed document, in a result or for a column that the statement names. */
    private boolean meetsDocuments(Signature signature, @Nullable String cql) {
        Class<?> result = signature.element();
        boolean unmapped = signature.isVoid()
                || result == Row.class
                || result == ResultSet.class
                || result == Map.class
                || (result != Object.class
                        && table.mapping().converter().getCustomConversions().isSimpleType(result));
        return (!unmapped && !table.mapping().documentColumns().isEmpty()) || namesDocument(cql);
    }

    private boolean namesDocument(@Nullable String cql) {
        return cql != null
                && table.mapping().documentColumns().stream()
                        .anyMatch(column -> Pattern.compile("(?i)\\b" + Pattern.quote(column) + "\\b")
                                .matcher(cql)
                                .find());
    }
}
