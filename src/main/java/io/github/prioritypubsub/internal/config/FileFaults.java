package io.github.prioritypubsub.internal.config;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Says why a file could not be read. The JDK's messages often hold only its path. */
final class FileFaults {
    private FileFaults() {}

    static String describe(Path file, IOException fault) {
        if (fault instanceof NoSuchFileException) {
            return "no such file"
                    + (file.isAbsolute() ? "" : " in " + Path.of("").toAbsolutePath());
        }
        if (fault instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (Files.isDirectory(file)) {
            return "it is a directory, not a file";
        }
        return String.valueOf(fault instanceof FileSystemException e ? e.getReason() : fault.getMessage());
    }
}
