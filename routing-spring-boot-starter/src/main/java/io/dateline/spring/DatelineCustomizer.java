package io.dateline.spring;

import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import io.dateline.Dateline;
import io.dateline.TableSpec;

/** A bean with settings that properties cannot express. Customizers run after properties are applied, in order. */
public interface DatelineCustomizer {

    default void customize(Dateline.Builder dateline) {}

    /**
     * Called for each routed table: the place for an account function.
     *
     * @param name the table's, after its keyspace and a dot if that is not the session's
     */
    default void customizeTable(String name, TableSpec.Builder table) {}

    /** Called before each attempt to connect to a target that has contact points of its own. */
    default void customizeTargetSession(CqlSessionBuilder session) {}
}
