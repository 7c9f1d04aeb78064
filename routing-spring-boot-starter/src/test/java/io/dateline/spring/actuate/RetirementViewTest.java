package io.dateline.spring.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.sync.PreflightReport;
import io.dateline.sync.RetirementReport;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetirementViewTest {
    @Test
    void theCutoverIsWrittenAsTheSettingsReadIt() {
        for (Instant cutover : List.of(Route.BEGINNING, Instant.parse("2026-02-28T23:00:00Z"))) {
            RetirementReport report = new RetirementReport(
                    List.of(), new PreflightReport.Found(0, List.of()), Route.of(Phase.TARGET, cutover), false);

            String shown = RetirementView.of(report).route().cutover();

            assertThat(Route.parseCutover(shown, ZoneId.of("Asia/Tokyo"))).isEqualTo(cutover);
        }
    }
}
