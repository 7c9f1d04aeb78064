package io.dateline.migration;

import java.time.Instant;

/**
 * A journal entry that the target cannot take as it is.
 *
 * @param key the row or partition; no other value is shown
 */
public record ParkedWrite(String key, Instant writtenAt, String reason) {}
