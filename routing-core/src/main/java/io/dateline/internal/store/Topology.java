package io.dateline.internal.store;

import io.dateline.internal.model.PhysicalPartitionKey;
import java.util.List;

/** What planning needs to know about a cluster. */
public interface Topology {

    int nodes();

    /** A value that is equal for partitions on the same replicas. */
    Object replicasOf(PhysicalPartitionKey physicalPartition);

    /** The ring in order, in at least this many spans where its tokens are known, and otherwise in one. */
    List<TokenSpan> tokenSpans(int atLeast);

    /** The most rows to ask for at once. */
    int pageSize();

    /** The most partitions that one statement may name, given whether it also has bounds on a clustering column. */
    default int partitionsPerStatement(boolean bounded) {
        return Capabilities.IN_VALUES;
    }

    /** The most clustering keys that one statement may name, given whether it may select a column that is not frozen. */
    default int keysPerStatement(boolean multiCell) {
        return Capabilities.IN_VALUES;
    }
}
