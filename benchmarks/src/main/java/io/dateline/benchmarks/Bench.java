package io.dateline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.dateline.Phase;
import io.dateline.Split;
import io.dateline.benchmarks.micro.Micro;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Runs the named benchmarks, or all but {@code memory}, and writes their ratios to {@code results.json}. */
public final class Bench {
    private static final File RESULTS = new File("benchmarks/target/results.json");

    private final Rig rig;
    private final Map<String, Runnable> benchmarks = new LinkedHashMap<>();
    private final List<Map<String, Object>> ratios = new ArrayList<>();

    private Bench(Rig rig) {
        this.rig = rig;
        Workloads workloads = new Workloads(rig);
        race("point-read", workloads::pointRead);
        race("newest-100", workloads::newest100);
        race("range-30k", workloads::range30k);
        race("average-120k", workloads::average120k);
        race("sparse-accounts", workloads::sparseAccounts);
        race("range-120k", workloads::tenTimesTheRows);
        benchmarks.put("callers", () -> Callers.run(rig, workloads.hand()));
        race("rollup-year", () -> RollupYear.race(rig));
        race("save-5000", workloads::save5000);
        race("dual-write", workloads::dualWrite);
        race("newest-100-60-months", workloads::sixtyMonths);
        Everyday everyday = new Everyday(rig);
        for (Phase phase : List.of(Phase.TARGET, Phase.LEGACY)) {
            for (Everyday.Call call : Everyday.Call.values()) {
                race(Everyday.name(call, phase), () -> everyday.race(call, phase));
            }
        }
        SessionWorkloads session = new SessionWorkloads(rig);
        for (SessionWorkloads.Kind kind : SessionWorkloads.Kind.values()) {
            race("session-read-" + kind.table(), () -> session.read(kind));
            race("session-write-" + kind.table(), () -> session.write(kind));
        }
        IndexedLookups lookups = new IndexedLookups(rig);
        for (int thousands : List.of(100, 1000)) {
            for (Split split : List.of(Split.NONE, Split.MONTH)) {
                String name = "index-" + thousands + "k" + (split == Split.NONE ? "" : "-months");
                benchmarks.put(
                        name,
                        () -> lookups.races(name, split, thousands * 1000)
                                .forEach(race -> race.run(rig).forEach(this::report)));
            }
        }
        benchmarks.put(
                "interfaces",
                () -> Interfaces.races(rig).forEach(race -> race.run(rig).forEach(this::report)));
        benchmarks.put("cold-start", () -> ColdStart.run(rig));
        benchmarks.put("micro", Micro::run);
        benchmarks.put("backfill-500k", () -> Backfill.run(rig).forEach(this::report));
        benchmarks.put("sync-jobs", () -> SyncJobs.run(rig).forEach(this::report));
        benchmarks.put("memory", () -> Memory.run(rig));
    }

    public static void main(String[] names) throws IOException {
        try (Rig rig = new Rig()) {
            new Bench(rig).run(List.of(names));
        }
    }

    private void run(List<String> names) throws IOException {
        if (!benchmarks.keySet().containsAll(names)) {
            throw new IllegalArgumentException("Choose among " + benchmarks.keySet() + ", not " + names);
        }
        System.out.println("Times are in ms: median (quartiles, samples).");
        for (String name : names.isEmpty() ? benchmarks.keySet() : names) {
            if (!names.isEmpty() || !name.equals("memory")) {
                requireNonNull(benchmarks.get(name)).run();
                new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(RESULTS, ratios);
            }
        }
    }

    private void race(String name, Supplier<Race> race) {
        benchmarks.put(name, () -> race.get().run(rig).forEach(this::report));
    }

    private void report(Race.Result result) {
        System.out.printf(
                Locale.ROOT,
                "%-30s rtt %d  dateline %-32s %-10s %-35s ratio %.3f%n",
                result.workload(),
                result.rttMs(),
                result.dateline(),
                result.baseline(),
                result.other(),
                result.ratio());
        ratios.add(new TreeMap<>(Map.of(
                "workload",
                result.workload(),
                "baseline",
                result.baseline(),
                "rtt_ms",
                result.rttMs(),
                "ratio",
                result.ratio())));
    }
}
