package io.dateline.internal.write;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.internal.model.Role;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows on which one store has decided, and which the other must be made to follow. Sending it the same statements would
 * not do, since their effect depends on what each store holds.
 *
 * @param changes name the rows and the columns
 * @param applied whether those columns have just been written, and not only looked at
 * @param tested the further columns that a condition has looked at
 * @param serial the level of the conditional write or serial read; null for any other write
 */
public record Outcome(
        Role source,
        List<Change> changes,
        boolean applied,
        BitSet tested,
        @Nullable ConsistencyLevel serial) {}
