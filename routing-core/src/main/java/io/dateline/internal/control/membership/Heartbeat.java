package io.dateline.internal.control.membership;

import java.util.Map;

/**
 * What an instance tells the others at each poll. Stored as JSON.
 *
 * @param sequence differs in each, so that silence is judged without any clock but the observer's own
 * @param at the millisecond on the store's clock
 * @param skew by how many milliseconds the instance's clock is sure to be ahead of the store's; negative if behind
 * @param news the topics on which it has lately changed something, each with a number that differs for each change
 * @param notes whatever else it publishes, by key
 */
record Heartbeat(long sequence, long at, long skew, Map<String, Long> news, Map<String, String> notes) {}
