package io.dateline.sample.demo;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.mock.env.MockEnvironment;

class LocalClustersTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring.cassandra.contact-points",
                "spring.cassandra.contactPoints[0]",
                "spring.cassandra.keyspace-name",
                "spring.cassandra.config",
                "dateline.target.contact-points"
            })
    void aClusterOfTheUsersOwnGetsNoneOfTheDemosSettings(String property) {
        MockEnvironment environment = new MockEnvironment().withProperty(property, "mine");

        new LocalClusters()
                .onApplicationEvent(
                        new ApplicationEnvironmentPreparedEvent(null, new SpringApplication(), null, environment));

        assertThat(environment.getPropertySources()).hasSize(1);
    }

    @Test
    void otherPropertiesNameNoCluster() {
        MockEnvironment environment = new MockEnvironment().withProperty("spring.cassandra.request.page-size", "10");

        assertThat(LocalClusters.namesACluster(environment)).isFalse();
    }
}
