/** Runs a job's units on threads, at a pace that an operator and the application's latency decide. */
@NullMarked
package io.dateline.internal.sync.job;

import org.jspecify.annotations.NullMarked;
