package io.dateline.internal.model;

import java.nio.ByteBuffer;
import java.util.List;

/** An operand of a condition that needs no encoding. */
public sealed interface Serialized {
    record Value(ByteBuffer bytes) implements Serialized {}

    /** The values of a condition's clustering column and of those that follow it, which compare as one. */
    record Tuple(List<ByteBuffer> values) implements Serialized {}
}
