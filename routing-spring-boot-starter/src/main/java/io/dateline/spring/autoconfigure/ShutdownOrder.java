package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.data.cassandra.ReactiveSession;
import org.springframework.data.cassandra.ReactiveSessionFactory;
import org.springframework.data.cassandra.SessionFactory;

/** Has Dateline closed after the beans that use the session, which may write as they close, and before the session itself. */
public final class ShutdownOrder implements ApplicationListener<ContextClosedEvent> {
    private final ConfigurableListableBeanFactory beans;

    ShutdownOrder(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** The beans whose closing closes a session. Boot adds a reactive one wherever it finds Reactor. */
    static List<String> sessions(ListableBeanFactory beans) {
        return named(beans, CqlSession.class, ReactiveSession.class);
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        List<String> sessions = sessions(beans);
        List<String> datelines = named(beans, Dateline.class);
        // A factory may hold a lazy proxy of the session, which Spring does not count as a use.
        Set<String> users = new LinkedHashSet<>(named(beans, SessionFactory.class, ReactiveSessionFactory.class));
        sessions.forEach(session -> users.addAll(List.of(beans.getDependentBeans(session))));
        users.removeAll(sessions);
        users.removeAll(datelines);
        users.remove(DatelineAutoConfiguration.SESSIONS);
        for (String dateline : datelines) {
            users.forEach(user -> beans.registerDependentBean(dateline, user));
            sessions.forEach(session -> beans.registerDependentBean(session, dateline));
        }
    }

    private static List<String> named(ListableBeanFactory beans, Class<?>... types) {
        return Arrays.stream(types)
                .flatMap(type -> Arrays.stream(beans.getBeanNamesForType(type, true, false)))
                .toList();
    }
}
