package io.dateline.internal.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.dateline.internal.model.CqlValues;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * The stored form of a compressed column: the UTF-8 text itself, or one zstd frame with a checksum. A frame's magic
 * number is not valid UTF-8, so no header is needed to tell them apart.
 */
public final class Compression {
    private static final int SMALLEST_WORTH_COMPRESSING = 128;
    private static final int MAGIC = 0x28B52FFD;

    private Compression() {}

    public static ByteBuffer compress(ByteBuffer text) {
        if (text.remaining() < SMALLEST_WORTH_COMPRESSING) {
            return text;
        }
        try (ZstdCompressCtx zstd = new ZstdCompressCtx()) {
            byte[] frame = zstd.setLevel(Zstd.defaultCompressionLevel())
                    .setChecksum(true)
                    .compress(CqlValues.bytes(text));
            return frame.length < text.remaining() ? ByteBuffer.wrap(frame) : text;
        }
    }

    /** Gives the whole text, or fails if the value is damaged or expands to more than {@code maxBytes}. */
    public static ByteBuffer expand(ByteBuffer stored, int maxBytes) throws IOException {
        if (stored.remaining() < 4 || stored.getInt(stored.position()) != MAGIC) {
            // A frame whose first bytes were damaged must not pass for text.
            UTF_8.newDecoder().decode(stored.duplicate());
            return stored;
        }
        try (InputStream in = new ZstdInputStreamNoFinalizer(
                new ByteArrayInputStream(CqlValues.bytes(stored)), RecyclingBufferPool.INSTANCE)) {
            byte[] text = in.readNBytes(maxBytes);
            if (in.read() >= 0) {
                throw new IOException(tooLarge(maxBytes));
            }
            return ByteBuffer.wrap(text);
        }
    }

    static String tooLarge(int maxBytes) {
        return "it expands to more than " + maxBytes + " bytes; raise dateline.limits.max-decompressed-bytes";
    }
}
