package io.dateline.internal.write;

import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.model.Table;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps the target in step with legacy where the writer's own requests do not. Methods are called on any thread, a
 * driver's included, so they must return at once.
 */
public interface Mirror {
    /**
     * Carries writes that legacy has taken to the target, in the phases where a sick target must fail no request.
     *
     * @param table the version by which the changes number their cells
     * @param phase DUAL_WRITE or SHADOW_READ
     * @param deadline after which the changes must not be sent
     * @return completes when the caller may be answered
     */
    CompletableFuture<Void> mirror(
            Table table, Phase phase, List<Change> changes, Batching batching, Deadline deadline);

    /**
     * Copies rows from the store that has decided on them to the other.
     *
     * @param phase one in which both stores take writes
     * @return completes when the caller may be answered. If it fails, the rows have been marked for mending
     */
    CompletableFuture<Void> copyOutcome(Table table, Phase phase, Outcome outcome, Deadline deadline);

    /**
     * Has the rows of a failed write mended, since it may have reached only one store.
     *
     * @param inLegacy whether legacy acknowledged it. If not, it may yet land there
     * @return completes when the caller may be told of the failure, and never fails itself
     */
    CompletableFuture<Void> markFailed(List<Change> changes, boolean inLegacy);

    /**
     * Makes the stores agree on whether rows outlive their cells, after writes that {@linkplain Change#mayExposeKey
     * may show it}.
     *
     * @return completes once they do or the rows are marked for mending, and never fails
     */
    CompletableFuture<Void> alignKeys(List<Change> changes);
}
