package io.github.prioritypubsub.internal.config;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The limits and the faults that JSON and YAML have in common. */
final class Syntax {
    static final int MAX_BYTES = 1 << 20;
    static final String TOO_LARGE = "larger than 1 MiB, the most that a config may be";
    static final String NOT_UTF_8 = "expected text in UTF-8; save the file in that encoding";
    private static final int MAX_DEPTH = 64;

    private Syntax() {}

    static void checkDepth(JsonParser parser, int depth) {
        if (depth > MAX_DEPTH) {
            throw fault(parser.currentTokenLocation(), "nested more than " + MAX_DEPTH + " levels deep");
        }
    }

    /** The key that the parser is at, which {@code object} must not have yet. */
    static String newKey(JsonParser parser, JsonNode object) throws IOException {
        String key = parser.currentName();
        if (object.has(key)) {
            throw fault(parser.currentTokenLocation(), "the key " + Value.quoted(key) + " is repeated; keep one");
        }
        return key;
    }

    /** Picks our own text for a parser's message. The message is never shown, because it quotes the file's secrets. */
    static String choose(String message, List<Map.Entry<String, String>> problems, String otherwise) {
        return problems.stream()
                .filter(known -> message.contains(known.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(otherwise);
    }

    static ConfigException fault(JsonLocation at, String problem) {
        return fault(at.getLineNr(), at.getColumnNr(), problem);
    }

    static ConfigException fault(int line, int column, String problem) {
        return ConfigException.at("line " + line + ", column " + column, problem);
    }
}
