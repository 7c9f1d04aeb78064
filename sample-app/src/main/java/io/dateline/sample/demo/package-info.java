/** What {@code scripts/demo} adds to the fleet tracker: clusters, a fleet and a migration under way. */
@NullMarked
package io.dateline.sample.demo;

import org.jspecify.annotations.NullMarked;
