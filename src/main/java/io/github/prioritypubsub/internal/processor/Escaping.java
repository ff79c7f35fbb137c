package io.github.prioritypubsub.internal.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** Percent-encoding as UTF-8. Each constant keeps other characters as they are; none keeps {@code %}. */
enum Escaping {
    /** Keeps letters, digits and {@code -_.}. */
    NAME,
    /** Keeps printable ASCII, but no space at either end, which HTTP would drop. */
    VALUE,
    /** Keeps printable ASCII but the space and the double quote. */
    CLOUD_EVENT;

    private static final HexFormat HEX = HexFormat.of().withUpperCase().withPrefix("%");

    String apply(String text) {
        return apply(text, Integer.MAX_VALUE);
    }

    /** Stops before the first character that would make the result longer than {@code longest}. */
    String apply(String text, int longest) {
        if (text.length() <= longest && keepsAll(text)) {
            return text;
        }
        StringBuilder escaped = new StringBuilder(Math.min(text.length(), longest));
        for (int at = 0; at < text.length(); ) {
            int character = text.codePointAt(at);
            int before = escaped.length();
            if (keeps(character, at == 0 || at == text.length() - 1)) {
                escaped.append((char) character);
            } else {
                HEX.formatHex(escaped, Character.toString(character).getBytes(UTF_8));
            }
            if (escaped.length() > longest) {
                return escaped.substring(0, before);
            }
            at += Character.charCount(character);
        }
        return escaped.toString();
    }

    private boolean keepsAll(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (!keeps(text.charAt(at), at == 0 || at == text.length() - 1)) {
                return false;
            }
        }
        return true;
    }

    private boolean keeps(int character, boolean atEnd) {
        if (character < ' ' || character > '~' || character == '%') {
            return false;
        }
        return switch (this) {
            case NAME -> Character.isLetterOrDigit(character) || "-_.".indexOf(character) >= 0;
            case VALUE -> character != ' ' || !atEnd;
            case CLOUD_EVENT -> character != ' ' && character != '"';
        };
    }
}
