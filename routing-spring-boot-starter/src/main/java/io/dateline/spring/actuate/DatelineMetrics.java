package io.dateline.spring.actuate;

import io.dateline.Dateline;
import io.dateline.Observer;
import io.dateline.RoutedTable;
import io.dateline.spring.DatelineCustomizer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Connects core's observer to the registries that Boot binds, which it may do before tables open, or after. */
final class DatelineMetrics implements DatelineCustomizer, Observer, MeterBinder {
    private final List<Meters> bound = new CopyOnWriteArrayList<>();
    private final List<ManagedTable> tables = new ArrayList<>();

    @Override
    public void customize(Dateline.Builder dateline) {
        dateline.observer(this);
    }

    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        Meters meters = new Meters(registry);
        tables.forEach(meters::watch);
        bound.add(meters);
    }

    @Override
    public synchronized void opened(Dateline dateline, RoutedTable rows) {
        ManagedTable table = new ManagedTable(dateline, rows);
        tables.add(table);
        bound.forEach(meters -> meters.watch(table));
    }

    @Override
    public void finished(Request request, long nanos) {
        bound.forEach(meters -> meters.finished(request, nanos));
    }

    @Override
    public void shadowed(String table, long legacyNanos, long targetNanos) {
        bound.forEach(meters -> meters.shadowed(table, legacyNanos, targetNanos));
    }
}
