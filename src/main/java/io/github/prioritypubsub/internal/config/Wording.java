package io.github.prioritypubsub.internal.config;

/** Fits counts and long texts into lines that people read. */
public final class Wording {
    private Wording() {}

    /** Such as "1 message" or "2 messages". */
    public static String counted(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** The first {@code most} characters, followed by {@code mark} if there were more. It never splits a character. */
    public static String cut(String text, int most, String mark) {
        return text.codePoints().limit(most + 1L).count() <= most
                ? text
                : text.substring(0, text.offsetByCodePoints(0, most)) + mark;
    }
}
