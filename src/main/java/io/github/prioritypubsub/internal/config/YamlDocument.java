package io.github.prioritypubsub.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.reader.ReaderException;

/**
 * Reads a config that is written in YAML. A value keeps the text that it was written with, so {@code no} is not false
 * and {@code 010} is not eight: the key that reads it decides what it means.
 */
final class YamlDocument {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final String MERGE = "<<";
    private static final String QUOTE = "; if it is text, put it in quotes";
    private static final String OPEN_BRACKET =
            "expected a comma or a closing bracket; inside [ ] or { }, put text such" + " as ${NAME} in quotes";
    private static final List<Map.Entry<String, String>> PROBLEMS = List.of(
            Map.entry("(TAB)", "found a tab; indent with spaces"),
            Map.entry("character '`'", "expected YAML, but found a backtick; remove the Markdown code fence"),
            Map.entry("cannot start any token", "a value cannot start with this character" + QUOTE),
            Map.entry(
                    "mapping values are not",
                    "a key cannot be here; check this line's indentation and the colon on"
                            + " the line before, or put text that holds \": \" in quotes"),
            Map.entry("sequence entries are not", "a list cannot start here; begin it on a line of its own"),
            Map.entry("could not find expected ':'", "expected a colon and a space after the key"),
            Map.entry("escape", "a backslash in double quotes must be doubled"),
            Map.entry("quoted scalar", "the closing quote is missing"),
            Map.entry("flow sequence", OPEN_BRACKET),
            Map.entry("flow mapping", OPEN_BRACKET),
            Map.entry("flow node", OPEN_BRACKET),
            Map.entry(
                    "<block end>",
                    "this does not fit the lines above; check its indentation, and put text that starts"
                            + " with a bracket or a quote in quotes"));

    private final YamlTokens tokens;
    private final Map<String, JsonNode> anchored = new HashMap<>();

    /** The size of the file, plus that of the aliases expanded so far. */
    private long size;

    private YamlDocument(YamlTokens tokens, int size) {
        this.tokens = tokens;
        this.size = size;
    }

    static JsonNode parse(byte[] bytes) {
        try (YamlTokens tokens = YamlTokens.of(bytes)) {
            return new YamlDocument(tokens, bytes.length).document();
        } catch (JsonProcessingException e) {
            // YAML takes a no-break space for text, so the parser reports the fault at some other place.
            boolean pasted = new String(bytes, UTF_8).indexOf('\u00A0') >= 0;
            ConfigException fault = explained(e);
            throw pasted
                    ? new ConfigException(fault.getMessage()
                            + ". The file has a no-break space, as pasted from a web page; use a plain one")
                    : fault;
        } catch (IOException e) {
            throw new ConfigException(Syntax.NOT_UTF_8);
        }
    }

    private JsonNode document() throws IOException {
        if (!nextDocument()) {
            throw new ConfigException("the config is empty; expected keys such as \"queues:\"");
        }
        JsonNode root = value(1);
        if (nextDocument()) {
            throw fault("a second document starts here; a config is one, so remove the --- before this");
        }
        return root;
    }

    /** Skips empty documents, such as the one that a {@code ---} at the end of a file starts. */
    private boolean nextDocument() throws IOException {
        JsonToken token = tokens.nextToken();
        while (token == JsonToken.VALUE_NULL) {
            token = tokens.nextToken();
        }
        return token != null;
    }

    private JsonNode value(int depth) throws IOException {
        if (tokens.isCurrentAlias()) {
            return alias(depth);
        }
        if (tokens.getTypeId() != null) {
            throw fault("! starts a tag, which a config cannot have" + QUOTE);
        }
        String anchor = tokens.anchor();
        JsonNode value = switch (tokens.currentToken()) {
            case START_OBJECT -> object(depth);
            case START_ARRAY -> list(depth);
            default -> scalar(tokens.currentToken(), tokens.getText());
        };
        if (anchor != null) {
            if (value.isNull()) {
                throw fault("& starts an anchor, and no value follows it" + QUOTE);
            }
            anchored.put(anchor, value);
        }
        return value;
    }

    private JsonNode object(int depth) throws IOException {
        Syntax.checkDepth(tokens, depth);
        ObjectNode object = NODES.objectNode();
        while (tokens.nextToken() == JsonToken.FIELD_NAME) {
            String key = Syntax.newKey(tokens, object);
            tokens.nextToken();
            JsonLocation at = tokens.currentTokenLocation();
            JsonNode value = value(depth + 1);
            if (key.equals(MERGE) && !merged(value).stream().allMatch(JsonNode::isObject)) {
                throw Syntax.fault(at, "<< takes an object, or a list of them");
            }
            object.set(key, value);
        }
        JsonNode bases = object.remove(MERGE);
        if (bases != null) {
            merged(bases).forEach(base -> base.forEachEntry(object::putIfAbsent));
        }
        return object;
    }

    private static List<JsonNode> merged(JsonNode value) {
        return value.isArray() ? value.valueStream().toList() : List.of(value);
    }

    private JsonNode list(int depth) throws IOException {
        Syntax.checkDepth(tokens, depth);
        ArrayNode list = NODES.arrayNode();
        while (tokens.nextToken() != JsonToken.END_ARRAY) {
            list.add(value(depth + 1));
        }
        return list;
    }

    /** A plug-in is given numbers and booleans as such, but only where that loses nothing of their text. */
    private static JsonNode scalar(JsonToken token, String text) {
        if (token == JsonToken.VALUE_NULL) {
            return NODES.nullNode();
        }
        JsonNode typed = NODES.textNode(text);
        if (token.isBoolean()) {
            typed = NODES.booleanNode(token == JsonToken.VALUE_TRUE);
        } else if (token.isNumeric() && text.matches("-?\\d{1,9}")) {
            typed = NODES.numberNode(Integer.parseInt(text));
        } else if (token.isNumeric() && text.matches("-?\\d{1,18}")) {
            typed = NODES.numberNode(Long.parseLong(text));
        } else if (token.isNumeric() && text.matches("-?\\d{1,18}\\.\\d{1,18}")) {
            typed = DecimalNode.valueOf(new BigDecimal(text));
        }
        return typed.asText().equals(text) ? typed : NODES.textNode(text);
    }

    private JsonNode alias(int depth) throws IOException {
        JsonNode value = anchored.get(tokens.getText());
        if (value == null) {
            throw fault("* starts an alias, and no value that ends before it has that anchor" + QUOTE);
        }
        count(value, depth);
        return value;
    }

    /**
     * Counts an alias against the limits as if it were written out, since a few lines of aliases can expand to
     * gigabytes.
     */
    private void count(JsonNode value, int depth) {
        size += 1 + value.asText().length();
        value.fieldNames().forEachRemaining(key -> size += key.length());
        if (size > Syntax.MAX_BYTES) {
            throw fault("with its aliases written out, " + Syntax.TOO_LARGE);
        }
        if (value.isContainerNode()) {
            Syntax.checkDepth(tokens, depth);
            value.forEach(child -> count(child, depth + 1));
        }
    }

    private ConfigException fault(String problem) {
        return Syntax.fault(tokens.currentTokenLocation(), problem);
    }

    private static ConfigException explained(JsonProcessingException e) {
        Throwable cause = e.getCause();
        if (cause instanceof MarkedYAMLException marked) {
            String message = marked.getContext() + " " + marked.getProblem();
            // The parser notices these faults some lines later, so point at where the key or the text began.
            boolean unfinished = message.contains("simple key") || message.contains("quoted scalar");
            Mark at = unfinished ? marked.getContextMark() : marked.getProblemMark();
            return Syntax.fault(
                    at.getLine() + 1, at.getColumn() + 1, Syntax.choose(message, PROBLEMS, "expected YAML" + QUOTE));
        } else if (cause instanceof ReaderException) {
            return new ConfigException("holds a control character; remove it, or save the file in UTF-8");
        } else if (cause != null && cause.getCause() instanceof CharacterCodingException) {
            return new ConfigException(Syntax.NOT_UTF_8);
        }
        return Syntax.fault(
                Objects.requireNonNullElse(e.getLocation(), JsonLocation.NA),
                "expected a plain key or value; is a template's {{ }} not filled in?");
    }
}
