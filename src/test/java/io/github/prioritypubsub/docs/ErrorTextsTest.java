package io.github.prioritypubsub.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the texts in the first column of docs/errors.md to the source and the launcher. */
class ErrorTextsTest {
    @Test
    void everyQuotedTextIsStillWritten() throws IOException {
        List<String> quoted = Manual.find("(?m)^\\| (`[^|]*)", Manual.read(Path.of("docs/errors.md"))).stream()
                .flatMap(cell -> Manual.find("`([^`]+)`", cell).stream())
                .toList();
        List<String> sources = sources();

        assertThat(quoted)
                .isNotEmpty()
                .filteredOn(text -> sources.stream().noneMatch(source -> writes(source, text)))
                .as("texts of docs/errors.md that no source file has")
                .isEmpty();
    }

    /** An ellipsis stands for a value, so the parts around it are found one by one. */
    private static boolean writes(String source, String text) {
        return Stream.of(text.split("…")).allMatch(source::contains);
    }

    private static List<String> sources() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            return Stream.concat(Stream.of(Path.of("scripts/priority-pubsub")), files.filter(Files::isRegularFile))
                    .map(Manual::read)
                    .map(ErrorTextsTest::asPrinted)
                    .toList();
        }
    }

    /** Drops comments, joins the literals that were split to fit a line, and unescapes quotes. */
    private static String asPrinted(String source) {
        return source.replaceAll("(?m)^ *(/\\*|\\*|//|#).*", "")
                .replaceAll("\"\\s+\\+ \"", "")
                .replace("\\\"", "\"");
    }
}
