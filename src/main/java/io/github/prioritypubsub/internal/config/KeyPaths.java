package io.github.prioritypubsub.internal.config;

import java.util.regex.Pattern;

/** Reads the path of a file that holds a key. It refuses a key pasted in its place, because errors would print it. */
public final class KeyPaths {
    /** Several lines, or the dashes that start a PEM block, also in base64. */
    private static final Pattern CONTENT = Pattern.compile("\\n|-----|^LS0tLS");

    private KeyPaths() {}

    public static String read(Value value) {
        String path = value.name();
        if (CONTENT.matcher(path).find()) {
            throw value.error("expected the path of a file, but found what such a file holds");
        }
        return path;
    }
}
