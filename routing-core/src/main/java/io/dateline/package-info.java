/**
 * Dateline's API: two stores, and any number of physical tables in each, seen as one table. Start at
 * {@link io.dateline.Dateline}. Packages under {@code io.dateline.internal} are not API.
 */
@NullMarked
package io.dateline;

import org.jspecify.annotations.NullMarked;
