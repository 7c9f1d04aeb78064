package io.dateline.testkit;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Statement;
import java.util.List;

/**
 * One request on its way to a store.
 *
 * @param cql its text before translation; for a batch, the whole batch
 * @param keyspace that of the table it names, whether stated or implied; empty if there is none
 * @param consistency the statement's level, or else its profile's
 * @param operations its reads and writes of application tables
 */
record Exchange(
        Statement<?> statement, Cql cql, String keyspace, ConsistencyLevel consistency, List<Operation> operations) {}
