package io.dateline.internal.mirror;

import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.write.Outcome;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Repairs single rows from their source, where sending a statement again cannot make the stores agree. Methods block,
 * and throw {@link DatelineException} if a store fails or the routes change.
 */
public interface Mender {
    /**
     * What is left of some marks. The others are done with.
     *
     * @param later those whose repair does not show yet
     * @param refused those that cannot be mended, each with the reason and the remedy
     */
    record Remainder(Set<Mark> later, Map<Mark, String> refused) {}

    Remainder mend(List<Mark> marks);

    /**
     * Makes the other store show an outcome at once, which {@link #mend} cannot do for a recent write.
     *
     * @return whether all that it wrote has the source's own write time. If not, a write that raced with it may be hidden
     */
    boolean copy(Table table, Outcome outcome, Deadline deadline);

    /**
     * Makes the stores agree on whether these rows outlive their cells, and compares nothing else.
     *
     * @return the keys for which the source could not tell
     */
    Set<RowKey> alignKeys(List<RowKey> keys);
}
