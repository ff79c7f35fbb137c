package io.github.prioritypubsub.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Base64;

/** Tells text from other bytes. */
public final class Utf8 {
    /** The attribute type of a value that is given in base64. */
    public static final String BINARY = "Binary";

    private Utf8() {}

    /** Makes no copy of the bytes. */
    public static boolean isValid(byte[] bytes) {
        int ascii = 0;
        while (ascii < bytes.length && bytes[ascii] >= 0) {
            ascii++;
        }
        if (ascii == bytes.length) {
            return true;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes, ascii, bytes.length - ascii);
        CharBuffer out = CharBuffer.allocate(512);
        CoderResult result;
        do {
            result = decoder.decode(in, out.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }

    /** A field's name as text. One that is not UTF-8 becomes {@code base64:} and its bytes. */
    public static String name(byte[] bytes) {
        return isValid(bytes)
                ? new String(bytes, UTF_8)
                : "base64:" + Base64.getEncoder().encodeToString(bytes);
    }
}
