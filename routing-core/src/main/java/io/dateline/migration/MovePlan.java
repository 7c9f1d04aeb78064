package io.dateline.migration;

import io.dateline.Phase;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a move does.
 *
 * @param summary a sentence for an operator
 * @param paths each way that some rows go, as all the phases from their present one on; empty if none has to move
 * @param hold the gate that refuses the move; null if none does
 * @param skipped the gates that only force gets it past
 * @param warnings what may not be as the operator meant, such as a named account that has no rows
 */
public record MovePlan(
        String summary, List<List<Phase>> paths, @Nullable Hold hold, List<Hold> skipped, List<String> warnings) {

    /** The same, with these warnings too. */
    public MovePlan withWarnings(List<String> more) {
        return new MovePlan(
                summary,
                paths,
                hold,
                skipped,
                Stream.concat(warnings.stream(), more.stream()).toList());
    }
}
