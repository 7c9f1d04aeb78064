package io.dateline.internal.sync.unit;

/** Throws {@link JobHaltedException} once the routes of a pass are no longer the ones it was planned under. */
public interface RouteGuard {

    /** Checks what is known here, at no cost. Called for every page. */
    void check();

    /**
     * Checks the record itself. Called between a comparison and its repair: had another instance already changed the
     * rows' primary, its writes would look like faults, and repair would delete them.
     */
    void confirm();
}
