/** Real Cassandra nodes for tests, with faults and other stores' rules on demand. */
@NullMarked
package io.dateline.testkit;

import org.jspecify.annotations.NullMarked;
