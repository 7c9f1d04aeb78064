package io.dateline.spring.internal.repository;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.support.EventPublishingRepositoryProxyPostProcessor;

/**
 * Publishes the {@code @DomainEvents} of entities saved with a TTL or asynchronously. Spring Data does so only around a
 * method named {@code save...} with one parameter, so this is such a method, and does nothing else.
 */
public interface DomainEvents {

    void saveAll(Iterable<?> entities);

    static DomainEvents of(RepositoryInformation repository, ApplicationEventPublisher publisher) {
        DomainEvents none = entities -> {};
        ProxyFactory proxy = new ProxyFactory(none);
        new EventPublishingRepositoryProxyPostProcessor(publisher).postProcess(proxy, repository);
        return (DomainEvents) proxy.getProxy(DomainEvents.class.getClassLoader());
    }
}
