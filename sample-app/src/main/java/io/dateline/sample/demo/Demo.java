package io.dateline.sample.demo;

import io.dateline.sample.FleetApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Runs the fleet tracker on two throwaway clusters, unless properties name others. */
public final class Demo {
    private Demo() {}

    public static void main(String[] args) {
        new SpringApplicationBuilder(FleetApplication.class)
                .listeners(new LocalClusters())
                .run(args);
    }
}
