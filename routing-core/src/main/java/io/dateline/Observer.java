package io.dateline;

/**
 * Is told what an instance does, to feed a metrics library. Methods are called on any thread, a driver's included, so
 * they must return at once. What they throw is logged, and fails no request.
 */
public interface Observer {
    Observer NONE = new Observer() {};

    /** A table is being served from now on, so its counts can be read. */
    default void opened(Dateline dateline, RoutedTable table) {}

    /** A request has ended. One that was malformed, or that its caller cancelled, is left out. */
    default void finished(Request request, long nanos) {}

    /** Both stores have answered one sampled query. */
    default void shadowed(String table, long legacyNanos, long targetNanos) {}

    /**
     * A kind of request. There are few, so it can be the key of a cache of meters.
     *
     * @param stores those that the caller waited for or, if one of them failed, that one
     * @param phase the furthest among the rows that it names
     */
    record Request(String table, Operation operation, Stores stores, Phase phase, boolean failed) {}

    enum Operation {
        /** A list or a page. */
        READ,
        /** It lasts until its consumer is done. */
        STREAM,
        /** A large write counts once for each chunk. */
        WRITE
    }

    enum Stores {
        LEGACY,
        TARGET,
        BOTH
    }
}
