package io.dateline;

import java.util.Arrays;

/** Which stores serve a row. A migration passes through the phases in declaration order. */
public enum Phase {
    /** Reads and writes use legacy alone. */
    LEGACY,
    /** Writes are also sent to the target, in the background. A sick target fails no request. */
    DUAL_WRITE,
    /** A write returns once the target or the journal has it too. Sampled reads are compared. */
    SHADOW_READ,
    /** Reads still use legacy, and a write returns only when both stores have it. */
    HANDOVER,
    /** Reads use the target. Both stores take every write, so rollback needs nothing from the target. */
    READ_TARGET,
    /** Reads and writes use the target alone. */
    TARGET;

    /**
     * Reads a phase in any letter case, with hyphens or spaces for underscores.
     *
     * @throws InvalidRequestException if the text names no phase
     */
    public static Phase parse(String text) {
        String name = text.strip().replaceAll("[-_ ]", "");
        return Arrays.stream(values())
                .filter(phase -> phase.name().replace("_", "").equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new InvalidRequestException(
                        "'%s' is not a phase. Use one of %s.".formatted(text, Arrays.toString(values()))));
    }

    public boolean isAtLeast(Phase other) {
        return compareTo(other) >= 0;
    }
}
