package io.dateline.sync;

import io.dateline.Route;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a table can do without legacy.
 *
 * @param problems why not; empty if it can
 * @param servedFromLegacy rows in legacy whose reads or writes still go there, which retiring it would hide
 * @param route the one that all accounts have; null if there are problems
 * @param retired whether legacy has been retired, which a check never does
 */
public record RetirementReport(
        List<String> problems,
        PreflightReport.Found servedFromLegacy,
        @Nullable Route route,
        boolean retired) {}
