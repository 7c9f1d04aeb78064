package io.dateline.internal.layout;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a table, type, index or view that preflight makes for a moment. It says when and by which job, so that
 * one which was left behind can be told from one that is in use. It has at most 44 characters, and its eight drawn
 * letters keep it from being a period's name.
 *
 * @param millis when the job began to make such things
 * @param number rises in the order in which the job makes them
 */
public record ScratchName(long millis, String job, int number) {

    private static final String PREFIX = "dateline_scratch_";
    private static final Pattern NAME = Pattern.compile(PREFIX + "([0-9a-z]{1,9})_([a-z]{8})_(\\d{1,8})");

    /** The eight letters that stand for a job's id. */
    public static String lettersOf(String jobId) {
        StringBuilder letters = new StringBuilder();
        long bits =
                UUID.nameUUIDFromBytes(jobId.getBytes(StandardCharsets.UTF_8)).getLeastSignificantBits();
        for (int i = 0; i < 8; i++, bits >>>= 4) {
            letters.append((char) ('a' + (bits & 15)));
        }
        return letters.toString();
    }

    public static Optional<ScratchName> parse(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches()
                ? Optional.of(new ScratchName(
                        Long.parseLong(parts.group(1), 36), parts.group(2), Integer.parseInt(parts.group(3))))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return PREFIX + Long.toString(millis, 36) + "_" + job + "_" + number;
    }
}
