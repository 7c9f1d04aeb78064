package io.dateline.internal.control.membership;

import io.dateline.migration.MirrorCounts;

/** One instance's counts for a table since it started, or the sum of several instances'. Stored as JSON. */
public record InstanceFigures(MirrorCounts mirror, ShadowFigures shadow) {

    /** The journal is shared, so it stays as this instance saw it. */
    public InstanceFigures plus(InstanceFigures other) {
        MirrorCounts theirs = other.mirror;
        return new InstanceFigures(
                new MirrorCounts(
                        mirror.mirrored() + theirs.mirrored(),
                        mirror.journaled() + theirs.journaled(),
                        mirror.replayed() + theirs.replayed(),
                        mirror.lost() + theirs.lost(),
                        mirror.pending() + theirs.pending(),
                        mirror.breakerOpen() || theirs.breakerOpen(),
                        mirror.journal()),
                shadow.plus(other.shadow));
    }
}
