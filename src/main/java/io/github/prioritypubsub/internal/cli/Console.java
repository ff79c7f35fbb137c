package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A command's streams. Results go to {@code out}, and all else to {@code err}; both get control characters escaped.
 *
 * @param watched whether {@code err} is a terminal
 */
record Console(InputStream in, PrintStream out, PrintStream err, boolean watched) {
    /** The launcher says whether standard error is a terminal, since Java can tell that only of input and output. */
    static Console system() {
        return new Console(
                System.in,
                new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                Boolean.getBoolean("priority-pubsub.terminal"));
    }

    void print(String line) {
        out.print(Printable.escape(line) + "\n");
    }

    void note(String line) {
        err.print(Printable.escape(line) + "\n");
    }

    /** Prints maps, lists and records, the last with their components in snake case. */
    void json(Object value) {
        DefaultPrettyPrinter layout = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                        .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                        .withObjectEmptySeparator("")
                        .withArrayEmptySeparator(""))
                .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        try {
            new ObjectMapper()
                    .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                    .writer(layout)
                    .writeValue(Printable.lines(out), value);
            out.print("\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prints aligned columns. A null cell shows as a dash. */
    void table(List<String> header, List<? extends List<? extends @Nullable Object>> rows) {
        List<List<String>> lines = Stream.concat(Stream.of(header), rows.stream())
                .map(row -> row.stream()
                        .map(cell -> Printable.escape(Objects.toString(cell, "-")))
                        .toList())
                .toList();
        int[] widths = IntStream.range(0, header.size())
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        for (List<String> line : lines) {
            print(IntStream.range(0, widths.length)
                    .mapToObj(column -> line.get(column)
                            + " ".repeat(widths[column] - line.get(column).length()))
                    .collect(Collectors.joining("  "))
                    .stripTrailing());
        }
    }

    /** Returns only if the user answers yes. */
    void confirm(String question) throws IOException {
        err.print(Printable.escape(question) + " [y/N] ");
        String answer = new BufferedReader(new InputStreamReader(in, UTF_8)).readLine();
        if (answer == null) {
            note("");
            throw new UsageException("no answer, so nothing was changed; pass --yes to go ahead without being asked");
        }
        if (!answer.strip().matches("(?i)y(es)?")) {
            throw new CommandException("cancelled; nothing was changed");
        }
    }
}
