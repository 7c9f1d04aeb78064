package io.dateline.benchmarks.micro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.benchmarks.app.Application;
import io.dateline.internal.layout.Compression;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One generated trip document: repeated keys around values that do not repeat. */
@State(Scope.Thread)
public class CompressionBenchmark {
    @Param({"5", "100", "2000"})
    public int fixes;

    private ByteBuffer text = ByteBuffer.allocate(0);
    private ByteBuffer frame = text;

    @Setup
    public void generate() {
        text = trip(fixes);
        frame = Compression.compress(text);
    }

    @Benchmark
    public ByteBuffer compress() {
        return Compression.compress(text);
    }

    @Benchmark
    public ByteBuffer expand() throws IOException {
        return Compression.expand(frame, Integer.MAX_VALUE);
    }

    static ByteBuffer trip(int fixes) {
        Random random = new Random(1);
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
                    Application.NOW.plusMillis(i * 5000L + random.nextInt(1000)),
                    lat,
                    lon,
                    random.nextDouble() * 120,
                    random.nextInt(360),
                    random.nextInt(20) == 0 ? "OFF" : "ON"));
        }
        return ByteBuffer.wrap(json.toString().getBytes(UTF_8));
    }
}
