package io.dateline.internal.model;

/**
 * The cause of a refusal that rests on what this process knows of the schema, which may be out of date. The request is
 * worth another attempt if a fresh look at that store finds a change.
 */
public final class SchemaMismatch extends Exception {
    private static final long serialVersionUID = 1;

    private final Role store;

    public SchemaMismatch(Role store) {
        super("by the " + store + " schema as it was last read", null, false, false);
        this.store = store;
    }

    public Role store() {
        return store;
    }
}
