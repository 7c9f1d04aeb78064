package io.dateline.internal.sync.rows;

import io.dateline.internal.model.CqlValues;
import io.dateline.internal.store.TokenSpan;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A token range of one physical table. Its bounds are serialized tokens in hexadecimal, and empty where open. */
public record Part(String table, String after, String upTo) implements Serializable {

    static Part of(String table, TokenSpan span) {
        return new Part(table, hex(span.after()), hex(span.upTo()));
    }

    TokenSpan span() {
        return new TokenSpan(token(after), token(upTo));
    }

    private static String hex(@Nullable ByteBuffer token) {
        return token == null ? "" : HexFormat.of().formatHex(CqlValues.bytes(token));
    }

    private static @Nullable ByteBuffer token(String hex) {
        return hex.isEmpty() ? null : ByteBuffer.wrap(HexFormat.of().parseHex(hex));
    }
}
