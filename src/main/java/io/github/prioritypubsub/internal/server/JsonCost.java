package io.github.prioritypubsub.internal.server;

/** Estimates the memory that parsing a JSON text will take, without parsing it. */
final class JsonCost {
    /** A node of the tree, its key, and their place in a map. */
    private static final int PER_VALUE = 160;

    /** The parser gathers a string as characters of two bytes each, and then copies it. */
    private static final int LONGEST_COPIES = 2;

    /** One character beyond Latin-1 doubles every copy of its string, and encoding it takes three bytes a character. */
    private static final int LONGEST_WIDE_COPIES = 5;

    private JsonCost() {}

    /** The bytes of heap beyond three copies of the text, for a parser that stops at {@code mostValues}. */
    static long of(byte[] json, int mostValues) {
        long values = 1;
        long costliestString = 0;
        for (int i = 0; i < json.length; i++) {
            if (json[i] == '"') {
                int start = i++;
                boolean wide = false;
                for (; i < json.length && json[i] != '"'; i++) {
                    wide |= json[i] <= 0;
                    if (json[i] == '\\' && i + 1 < json.length) {
                        i++;
                        wide |= json[i] == 'u';
                    }
                }
                costliestString =
                        Math.max(costliestString, (long) (i - start) * (wide ? LONGEST_WIDE_COPIES : LONGEST_COPIES));
            } else if (json[i] == ',' || json[i] == '[' || json[i] == '{') {
                values++;
            }
        }
        return Math.min(values, mostValues) * PER_VALUE + costliestString;
    }
}
