package io.dateline.internal.bind;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A term that has been given its type. */
public interface Operand {
    /**
     * The value for one execution.
     *
     * @param markers the serialized value of each of the statement's markers
     * @return null, {@link StoreClient#UNSET}, or a serialized value
     */
    @Nullable
    ByteBuffer value(List<@Nullable ByteBuffer> markers);
}
