package io.dateline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.internal.layout.Compression;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Compression ratio and speed on generated trip documents: repeated keys around values that do not repeat. */
final class Documents {
    private static final Duration TURN = Duration.ofSeconds(1);

    private Documents() {}

    static void run() {
        Random random = new Random(1);
        for (int fixes : List.of(5, 100, 2000)) {
            List<ByteBuffer> texts =
                    Stream.generate(() -> trip(random, fixes)).limit(50).toList();
            List<ByteBuffer> frames = texts.stream().map(Compression::compress).toList();
            double bytes = size(texts);
            System.out.printf(
                    Locale.ROOT,
                    "JSON of %7.0f bytes: ratio %.1f, compress %.0f MB/s, expand %.0f MB/s%n",
                    bytes / texts.size(),
                    bytes / size(frames),
                    bytes / 1e6 * passesPerSecond(texts, Compression::compress),
                    bytes / 1e6 * passesPerSecond(frames, Documents::expand));
        }
    }

    /** The second of two turns; the first warms up. */
    private static double passesPerSecond(List<ByteBuffer> values, Consumer<ByteBuffer> work) {
        double rate = 0;
        for (int turn = 0; turn < 2; turn++) {
            long start = System.nanoTime();
            int passes = 0;
            for (; System.nanoTime() - start < TURN.toNanos(); passes++) {
                values.forEach(work);
            }
            rate = passes * 1e9 / (System.nanoTime() - start);
        }
        return rate;
    }

    private static void expand(ByteBuffer frame) {
        try {
            Compression.expand(frame, Integer.MAX_VALUE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double size(List<ByteBuffer> values) {
        return values.stream().mapToInt(ByteBuffer::remaining).sum();
    }

    private static ByteBuffer trip(Random random, int fixes) {
        StringJoiner json = new StringJoiner(
                ",", "{\"id\":\"" + new UUID(random.nextLong(), random.nextLong()) + "\",\"fixes\":[", "]}");
        double lat = 52 + random.nextDouble();
        double lon = 13 + random.nextDouble();
        for (int i = 0; i < fixes; i++) {
            lat += random.nextGaussian() / 1000;
            lon += random.nextGaussian() / 1000;
            json.add(String.format(
                    Locale.ROOT,
                    "{\"recordedAt\":\"%s\",\"latitude\":%.6f,\"longitude\":%.6f,\"speedKmh\":%.1f,\"heading\":%d,\"ignition\":\"%s\"}",
                    Rig.YEAR_START.plusMillis(i * 5000L + random.nextInt(1000)),
                    lat,
                    lon,
                    random.nextDouble() * 120,
                    random.nextInt(360),
                    random.nextInt(20) == 0 ? "OFF" : "ON"));
        }
        return ByteBuffer.wrap(json.toString().getBytes(UTF_8));
    }
}
