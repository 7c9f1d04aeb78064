package io.dateline.migration;

import java.util.List;

/**
 * The migrations of several tables.
 *
 * @param next the step of the tables that are furthest behind
 */
public record GroupStatus(List<MigrationStatus> tables, NextStep next) {}
