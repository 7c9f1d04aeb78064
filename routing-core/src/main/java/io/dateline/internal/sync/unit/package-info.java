/**
 * Runs one unit of a sync: a token range of one physical table. Units and their results are plain values, and a
 * {@link io.dateline.internal.sync.unit.UnitRunner} needs no serving instance, so a unit can run in any process.
 */
@NullMarked
package io.dateline.internal.sync.unit;

import org.jspecify.annotations.NullMarked;
