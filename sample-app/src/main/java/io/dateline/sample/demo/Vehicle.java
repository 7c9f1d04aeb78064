package io.dateline.sample.demo;

import io.dateline.sample.Position;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A simulated vehicle. Its position is a function of time, so its live reports continue its history. */
record Vehicle(String account, String name) {
    static final List<Vehicle> FLEET = Stream.of("alder", "birch", "cedar", "dogwood")
            .flatMap(account -> Stream.of(new Vehicle(account, "truck-1"), new Vehicle(account, "truck-2")))
            .toList();

    private static final double KM_PER_DEGREE = 111;
    /** The circles that add up to a journey, as {hours for a turn, radius in degrees}. */
    private static final double[][] CIRCLES = {{3300, 9}, {-620, 1.9}, {170, 0.55}, {-24, 0.2}};

    Position at(Instant time) {
        Random own = new Random(31L * account.hashCode() + 7919L * name.hashCode());
        double hours = time.toEpochMilli() / 3_600_000.0;
        double north = 0;
        double east = 0;
        double northward = 0;
        double eastward = 0;
        for (double[] circle : CIRCLES) {
            double rate = 2 * Math.PI / (circle[0] * own.nextDouble(0.8, 1.25));
            double angle = rate * hours + own.nextDouble(2 * Math.PI);
            north += circle[1] * Math.sin(angle);
            east += circle[1] * Math.cos(angle);
            northward += circle[1] * rate * Math.cos(angle);
            eastward -= circle[1] * rate * Math.sin(angle);
        }
        int speed = (int) Math.round(Math.hypot(northward, eastward) * KM_PER_DEGREE);
        return new Position(
                account, name, time, rounded(40 + north), rounded(-100 + east), speed, null, telemetry(speed));
    }

    private static Position.Telemetry telemetry(int speed) {
        Map<String, Double> sensors = new TreeMap<>(Map.of("engine_rpm", 800.0 + 40 * speed, "battery_volts", 24.5));
        for (int tyre = 1; tyre <= 6; tyre++) {
            sensors.put("tyre_" + tyre + "_pressure_bar", 8.5);
            sensors.put("tyre_" + tyre + "_celsius", 20.0 + speed);
        }
        return new Position.Telemetry("4.2.1", sensors);
    }

    private static double rounded(double degrees) {
        return Math.round(degrees * 1e5) / 1e5;
    }
}
