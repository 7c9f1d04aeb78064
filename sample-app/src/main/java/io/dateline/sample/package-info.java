/** A fleet tracker: an ordinary Spring Data Cassandra application with one routed repository. */
@NullMarked
package io.dateline.sample;

import org.jspecify.annotations.NullMarked;
