package io.dateline.spring.actuate;

import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.sync.PreflightReport;
import io.dateline.sync.RetirementReport;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link RetirementReport} whose route can be pasted into the settings. */
record RetirementView(
        List<String> problems,
        PreflightReport.Found servedFromLegacy,
        @Nullable RouteSetting route,
        boolean retired) {

    record RouteSetting(Phase phase, @Nullable String cutover) {
        static RouteSetting of(Route route) {
            Instant cutover = route.cutover();
            if (cutover == null) {
                return new RouteSetting(route.phase(), null);
            }
            return new RouteSetting(route.phase(), cutover.equals(Route.BEGINNING) ? "beginning" : cutover.toString());
        }
    }

    static RetirementView of(RetirementReport report) {
        Route route = report.route();
        return new RetirementView(
                report.problems(),
                report.servedFromLegacy(),
                route == null ? null : RouteSetting.of(route),
                report.retired());
    }
}
