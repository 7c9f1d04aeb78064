package io.dateline.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.DriverException;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.RoutedTable;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import io.dateline.internal.model.TableConfig;
import io.dateline.rollup.Rollup;
import io.dateline.spring.DatelineCustomizer;
import io.dateline.spring.autoconfigure.DatelineProperties.TableSettings;
import io.dateline.spring.internal.mapping.EntitySchema;
import io.dateline.spring.internal.repository.RepositoryStatements;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;

/** Describes the routed tables, and opens each once. Only the thread that starts the application calls it. */
public final class TableOpener {
    private static final Logger LOG = LoggerFactory.getLogger(TableOpener.class);

    private final Settings settings;
    private final Sessions sessions;
    private final ConfigurableListableBeanFactory beans;
    private final RoutedEntities entities;
    private final Bypasses bypasses;
    private final Map<TableName, Opened> open = new HashMap<>();
    private boolean opening;

    /** An open table, with what its annotations said when it was opened. */
    private record Opened(RoutedTable rows, RoutedEntity.Shape shape) {}

    /**
     * The annotated repositories of tables, and all the tables that are routed.
     *
     * @param ofViews the annotated repositories of views, which Spring Data serves over the routed session
     */
    record Plan(List<RoutedEntity> annotated, List<RoutedEntity> ofViews, Views views, TableSelection selection) {
        List<RoutedEntity> of(TableName table) {
            return annotated.stream()
                    .filter(entity -> entity.table().equals(table))
                    .toList();
        }
    }

    TableOpener(Settings settings, Sessions sessions, ConfigurableApplicationContext context) {
        this.settings = settings;
        this.sessions = sessions;
        beans = context.getBeanFactory();
        entities = new RoutedEntities(settings, sessions, context);
        bypasses = new Bypasses(beans, sessions);
    }

    /** Opens a table that a statement is about to use, if it is routed. The others may not even exist yet. */
    void openEarly(TableName table) {
        if (opening || routesNothing()) {
            return;
        }
        opening = true;
        try {
            // Without the templates, their settings would have to be guessed, so that is done only where it must be.
            if (!entities.haveTemplates() && !mayLeaveLegacy(table)) {
                return;
            }
            Plan plan = plan();
            if (plan.selection().routed().contains(table)) {
                open(List.of(spec(table, plan)), plan);
            }
            // A callback of this statement may use another table, on a thread that cannot open it.
            for (TableName other : plan.selection().routed()) {
                if (!open.containsKey(other)
                        && other.needsRoutes(sessions.legacy()).isPresent()) {
                    open(List.of(spec(other, plan)), plan);
                }
            }
        } finally {
            opening = false;
        }
    }

    Plan openAll() {
        // A keyspace populator runs now, if it has not yet, and may create tables or open them.
        if (!routesNothing()) {
            entities.haveTemplates();
        }
        opening = true;
        try {
            Plan plan = plan();
            plan.selection().check();
            beans.getBeanProvider(DatelineFactory.class).ifAvailable(DatelineFactory::checkLevel);
            open.forEach((table, early) -> checkUnchanged(table, early, plan));
            // Opening a table can move its routes, so all descriptions are checked before any is opened.
            List<TableSpec> specs = plan.selection().routed().stream()
                    .filter(table -> !open.containsKey(table))
                    .map(table -> spec(table, plan))
                    .toList();
            if (!specs.isEmpty()) {
                open(specs, plan);
            }
            sessions.takeover().early().allAreOpen(dateline());
            ifConnected(ApplicationSession::settle);
            return plan;
        } finally {
            opening = false;
        }
    }

    RoutedTable rows(TableName table) {
        return requireNonNull(open.get(table)).rows();
    }

    /** Looks again once every bean exists, since one that was being made could not be looked at. */
    void checkBypasses() {
        List<TableName> inLegacy = new ArrayList<>();
        open.forEach((table, opened) -> {
            TableConfig config = TableConfig.of(opened.rows().spec());
            if (hasCqlLegacy(config)) {
                inLegacy.add(table);
                Set<String> missed = bypasses.of(table);
                missed.removeIf(name -> config.bypasses().contains(name) || config.acknowledges(name));
                if (!missed.isEmpty()) {
                    throw new ConfigurationException(
                            table.toString(),
                            "%s would use legacy alone, through a session that is not routed. Use the primary CqlSession, or list them under 'acknowledge'."
                                    .formatted(missed));
                }
            }
        });
        bypasses.warnOfOtherSessions(inLegacy);
    }

    static boolean hasCqlLegacy(TableConfig config) {
        return !config.legacyRetired() && config.supplied() == null;
    }

    private boolean routesNothing() {
        return !settings.routesTables()
                && RepositoryDefinition.all(beans).stream()
                        .allMatch(repository -> repository.annotation().isEmpty());
    }

    private boolean mayLeaveLegacy(TableName table) {
        return settings.tables().stream()
                        .anyMatch(entry ->
                                entry.names(table.name()) && (entry.settings().route() != null || !entry.isInLegacy()))
                || table.needsRoutes(sessions.legacy()).isPresent();
    }

    private Plan plan() {
        Views views = new Views(sessions);
        List<RoutedEntity> annotated = new ArrayList<>();
        List<RoutedEntity> ofViews = new ArrayList<>();
        for (RoutedEntity entity : entities.annotated()) {
            boolean inLegacy = entity.source() == null
                    && settings.tables().stream()
                            .noneMatch(entry -> entry.names(entity.table().name()) && !entry.isInLegacy());
            (inLegacy && views.tableOf(entity.table()).isPresent() ? ofViews : annotated).add(entity);
        }
        Set<TableName> declared = new TreeSet<>();
        annotated.forEach(entity -> declared.add(entity.table()));
        settings.rollups().forEach(name -> declared.add(new TableName(null, name)));
        for (RoutedEntity entity : ofViews) {
            views.tableOf(entity.table()).ifPresent(declared::add);
        }
        return new Plan(annotated, ofViews, views, new TableSelection(settings, sessions, declared));
    }

    private void checkUnchanged(TableName table, Opened early, Plan plan) {
        if (!plan.selection().routed().contains(table)
                || !RoutedEntity.shapeOf(plan.of(table)).equals(early.shape())) {
            throw new ConfigurationException(
                    table.toString(),
                    "a statement needed it before its repositories' template existed, and that template maps it in another way than "
                            + "the application's converter. Send the statement from an ApplicationRunner.");
        }
    }

    private TableSpec spec(TableName table, Plan plan) {
        List<RoutedEntity> annotated = plan.of(table);
        TableSettings own = plan.selection().settingsOf(table);
        if (!annotated.isEmpty() && (isRollup(table) || own.rollup() != null)) {
            throw new ConfigurationException(
                    table.toString(),
                    "it has a @DateRouted repository, so it cannot be a rollup. Give the rollup its own table.");
        } else if (own.rollup() != null && !isRollup(table)) {
            throw new ConfigurationException(
                    table.toString(), "it has settings for a rollup, so list it in dateline.rollups.");
        }
        TableSpec.Builder spec = Settings.spec(table, own, RoutedEntity.shapeOf(annotated));
        if (isRollup(table)) {
            Rollup.describe(spec);
        }
        annotated.stream()
                .flatMap(entity -> EntitySchema.derive(entity.mapping()).stream())
                .max(Comparator.comparingInt(schema -> schema.columns().size()))
                .ifPresent(spec::schema);
        for (RoutedEntity entity : annotated) {
            if (entity.source() != null) {
                spec.legacy(entity.source(), entity.mapping()::columns);
            }
        }
        List<RoutedEntity> repositories = new ArrayList<>(annotated);
        if (!own.legacyRetired() && annotated.stream().allMatch(entity -> entity.source() == null)) {
            repositories.addAll(entities.others(table));
            bypasses.of(table).forEach(spec::bypassedBy);
            for (TableName view : plan.views().of(table)) {
                if (own.acknowledge().stream().noneMatch(typed -> typed.strip().equalsIgnoreCase(view.name()))) {
                    Stream.concat(
                                    entities.others(view).stream(),
                                    plan.ofViews().stream()
                                            .filter(entity -> entity.table().equals(view)))
                            .forEach(entity -> RepositoryStatements.of(
                                            entity.definition().type(), entity.mapping(), false)
                                    .forEach(spec::statement));
                }
            }
        }
        repositories.forEach(entity -> RepositoryStatements.of(
                        entity.definition().type(),
                        entity.mapping(),
                        entity.definition().isTakenOver())
                .forEach(spec::statement));
        beans.getBeanProvider(DatelineCustomizer.class)
                .orderedStream()
                .forEach(customizer -> customizer.customizeTable(table.toString(), spec));
        return spec.build();
    }

    private void open(List<TableSpec> specs, Plan plan) {
        Dateline dateline = dateline();
        ifConnected(session -> sessions.takeover().early().attach(dateline, session.unrouted()));
        try {
            for (RoutedTable rows : sessions.takeover().early().open(dateline, specs)) {
                TableName table = TableName.of(rows.spec());
                open.put(table, new Opened(rows, RoutedEntity.shapeOf(plan.of(table))));
            }
        } catch (ConfigurationException e) {
            throw specs.stream()
                    .filter(this::isMissingRollup)
                    .findFirst()
                    .map(rollup -> new ConfigurationException(
                            "%s The rollup %s has no table. Create it with: %s"
                                    .formatted(e.getMessage(), rollup.name(), Rollup.ddl(rollup.name())),
                            e))
                    .orElse(e);
        }
    }

    private boolean isMissingRollup(TableSpec spec) {
        TableName table = TableName.of(spec);
        TableConfig config = TableConfig.of(spec);
        return isRollup(table) && hasCqlLegacy(config) && config.legacy().equals(Layout.PLAIN) && !legacyHas(table);
    }

    /** Does now what the first statement would otherwise wait for. A session that is lazy stays so. */
    private void ifConnected(Consumer<ApplicationSession> step) {
        try {
            sessions.takeover().session().ifPresent(step);
        } catch (DriverException | StoreException e) {
            LOG.warn("The routes could not be read, so the first statement will read them: {}", e.getMessage());
        }
    }

    private Dateline dateline() {
        DatelineFactory factory = beans.getBeanProvider(DatelineFactory.class).getIfAvailable();
        return factory != null ? factory.get() : beans.getBean(Dateline.class);
    }

    private boolean isRollup(TableName table) {
        return table.keyspace() == null && settings.rollups().contains(table.name());
    }

    private boolean legacyHas(TableName table) {
        return table.keyspaceIn(sessions.legacy())
                .filter(keyspace ->
                        KeyspaceTables.list(sessions.legacy(), keyspace).contains(table.name()))
                .isPresent();
    }
}
