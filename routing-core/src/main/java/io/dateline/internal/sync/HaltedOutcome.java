package io.dateline.internal.sync;

import io.dateline.spi.SyncWorker;

/** The outcome of a unit that ends its job. */
public record HaltedOutcome(String reason) implements SyncWorker.Outcome {}
