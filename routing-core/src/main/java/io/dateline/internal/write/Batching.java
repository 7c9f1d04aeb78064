package io.dateline.internal.write;

/** How the changes of one call are put into requests. */
public enum Batching {
    /** Small unlogged batches of one physical partition each. */
    BULK,
    /** One request for each physical partition, so that its changes take effect together, as those of a statement do. */
    PARTITION,
    /** One logged batch for each store. */
    LOGGED
}
