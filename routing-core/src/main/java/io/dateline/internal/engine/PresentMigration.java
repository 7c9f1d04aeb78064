package io.dateline.internal.engine;

import io.dateline.migration.AuditEntry;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.MirrorCounts;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.ParkedWrite;
import io.dateline.migration.ShadowReport;
import io.dateline.migration.UnroutableStatement;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** A table's migration as a caller may keep it: each call goes to the one that the table is in by then. */
record PresentMigration(Supplier<Migration> present) implements Migration {

    @Override
    public String table() {
        return present.get().table();
    }

    @Override
    public MovePlan plan(Move move) {
        return present.get().plan(move);
    }

    @Override
    public MovePlan move(Move move) {
        return present.get().move(move);
    }

    @Override
    public MovePlan move(Move move, Duration wait) {
        return present.get().move(move, wait);
    }

    @Override
    public MigrationStatus status() {
        return present.get().status();
    }

    @Override
    public List<MigrationStatus.Stretch> routeOf(String account) {
        return present.get().routeOf(account);
    }

    @Override
    public MirrorCounts mirrorCounts() {
        return present.get().mirrorCounts();
    }

    @Override
    public ShadowReport shadowReads() {
        return present.get().shadowReads();
    }

    @Override
    public String planEviction(String instance) {
        return present.get().planEviction(instance);
    }

    @Override
    public void evict(String instance, String by) {
        present.get().evict(instance, by);
    }

    @Override
    public List<AuditEntry> audit(int limit) {
        return present.get().audit(limit);
    }

    @Override
    public List<ParkedWrite> parked(int limit) {
        return present.get().parked(limit);
    }

    @Override
    public long retryParked(String by) {
        return present.get().retryParked(by);
    }

    @Override
    public long discardParked(String by) {
        return present.get().discardParked(by);
    }

    @Override
    public List<UnroutableStatement> unroutable() {
        return present.get().unroutable();
    }

    @Override
    public int dismissUnroutable(String by) {
        return present.get().dismissUnroutable(by);
    }

    @Override
    public void handBack(String by) {
        present.get().handBack(by);
    }
}
