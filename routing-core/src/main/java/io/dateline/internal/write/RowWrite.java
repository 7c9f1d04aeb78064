package io.dateline.internal.write;

import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one statement does to one row, or to one range of rows.
 *
 * @param changes a {@link Change.Put} and any {@link Change.Edit}s, or a {@link Change.Delete}
 * @param named the columns that the statement names, which a store's answer depends on even if their values are unset
 * @param tests what follows IF; empty for EXISTS or NOT EXISTS, and null without an IF
 */
public record RowWrite(
        List<Change> changes, BitSet named, @Nullable List<Test> tests) {

    /** A test of one column. Its CQL is what follows the column's name, with a marker for each value. */
    public record Test(int column, String cql, List<@Nullable ByteBuffer> values) {}

    /** The changes without an update that sets nothing. */
    public List<Change> effective() {
        return changes.get(0) instanceof Change.Put put
                        && !put.insert()
                        && put.cells().stream().allMatch(StoreClient::isUnset)
                ? changes.subList(1, changes.size())
                : changes;
    }
}
