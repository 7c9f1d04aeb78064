package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.ConfigurationException;
import io.dateline.RoutedTable;
import io.dateline.internal.model.TableConfig;
import io.dateline.rollup.Rollup;
import io.dateline.spring.internal.repository.EntityTable;
import io.dateline.spring.internal.repository.RoutedRepositoryFactory;
import java.time.Clock;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactory;
import org.springframework.data.repository.core.support.RepositoryFactorySupport;

/**
 * Has every routed table opened, and gives the repositories and rollups theirs. It does so at start-up even where beans are
 * lazy, so that a wrong setting never waits for a request.
 */
public final class RoutedTables implements SmartInitializingSingleton {
    private final Settings settings;
    private final Sessions sessions;
    private final TableOpener opener;
    private final ConfigurableApplicationContext context;
    private final TableOpener.Plan plan;

    RoutedTables(Settings settings, Sessions sessions, TableOpener opener, ConfigurableApplicationContext context) {
        this.settings = settings;
        this.sessions = sessions;
        this.opener = opener;
        this.context = context;
        plan = opener.openAll();
    }

    /** Builds lazy repositories too, which checks their methods. Boot never makes a bean with this method lazy. */
    @Override
    public void afterSingletonsInstantiated() {
        plan.annotated().forEach(entity -> context.getBean(entity.definition().beanName()));
        opener.checkBypasses();
    }

    RepositoryFactorySupport factoryFor(Class<?> repository) {
        for (RoutedEntity ofView : plan.ofViews()) {
            if (ofView.definition().type() == repository) {
                return new CassandraRepositoryFactory(ofView.definition().template(context));
            }
        }
        RoutedEntity entity = plan.annotated().stream()
                .filter(annotated -> annotated.definition().type() == repository)
                .findFirst()
                .orElseThrow();
        RoutedTable rows = opener.rows(entity.table());
        String keyspace = TableOpener.hasCqlLegacy(TableConfig.of(rows.spec()))
                ? entity.table()
                        .keyspaceIn(sessions.legacy())
                        .map(CqlIdentifier::asInternal)
                        .orElse(null)
                : null;
        CassandraTemplate template = entity.definition().template(context);
        return new RoutedRepositoryFactory(
                template, new EntityTable(rows, keyspace, entity.mapping(), template, context), context);
    }

    /** The factory method of the beans that {@link RollupBeans} declares. */
    public Rollup rollup(String name) {
        if (!settings.rollups().contains(name)) {
            throw new ConfigurationException(name, "dateline.rollups listed it at build time, and must list it now.");
        }
        TableName table = new TableName(null, name);
        return RollupBeans.start(
                opener.rows(table),
                plan.selection().settingsOf(table).rollup(),
                context.getBeanProvider(Clock.class).getIfUnique(Clock::systemUTC));
    }
}
