package io.github.prioritypubsub.internal.broker.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.config.KeyPaths;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.queue.BrokerException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A user's JWT and key, as nsc writes them. It is read for each connection, so it can be renewed in place. */
record CredentialsFile(String path) {
    private static final int MOST_BYTES = 1 << 20;
    private static final Pattern JWT = Pattern.compile("BEGIN NATS USER JWT-++\\s++(ey[\\w.=-]++)");
    private static final Pattern SEED = Pattern.compile("BEGIN USER NKEY SEED-++\\s++(SU[A-Z2-7]{56})");

    /** Not a record, whose toString would show them. */
    static final class Secrets {
        final char[] jwt;
        final char[] seed;

        private Secrets(String jwt, String seed) {
            this.jwt = jwt.toCharArray();
            this.seed = seed.toCharArray();
        }
    }

    static CredentialsFile read(Value value) {
        CredentialsFile file = new CredentialsFile(KeyPaths.read(value));
        try {
            file.load();
            return file;
        } catch (BrokerException e) {
            throw value.error(e.getMessage());
        }
    }

    Secrets load() {
        String text;
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            text = new String(in.readNBytes(MOST_BYTES), UTF_8);
        } catch (IOException | InvalidPathException e) {
            throw new BrokerException(
                    BrokerException.Kind.DENIED, "cannot read " + path + "; check that it exists and is readable");
        }
        Matcher jwt = JWT.matcher(text);
        Matcher seed = SEED.matcher(text);
        if (!jwt.find() || !seed.find()) {
            throw new BrokerException(
                    BrokerException.Kind.DENIED,
                    path + " does not hold a NATS user's JWT and seed; make one with: nsc generate creds");
        }
        return new Secrets(jwt.group(1), seed.group(1));
    }
}
