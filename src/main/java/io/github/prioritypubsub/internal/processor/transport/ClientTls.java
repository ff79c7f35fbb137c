package io.github.prioritypubsub.internal.processor.transport;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The trust and the identity that the {@code tls} files held at one moment, and what servers have made of them. */
final class ClientTls {
    private final SSLSocketFactory sockets;
    private final @Nullable X509ExtendedKeyManager keys;
    private volatile @Nullable Long askedAt;
    private volatile boolean everAnswered;

    /** The server finished the handshake, and then ended the connection before any request. */
    static final class HungUp extends SSLException {
        HungUp() {
            super("the server hung up after the handshake");
        }
    }

    ClientTls(X509TrustManager trustManager, @Nullable X509ExtendedKeyManager keys) {
        this.keys = keys;
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[] {new WatchedKeys()}, new TrustManager[] {trustManager}, null);
            sockets = context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no TLS", e);
        }
    }

    SSLSocketFactory sockets() {
        return sockets;
    }

    /** In any handshake so far. Some servers ask, and go on without one. */
    boolean askedForCertificate() {
        return askedAt != null;
    }

    void noteAnswered() {
        everAnswered = true;
    }

    /** Whether a server has answered a request, and so has accepted the certificate at least once. */
    boolean everAnswered() {
        return everAnswered;
    }

    /** What to do about a connection that was begun at {@code startedAt} and failed, if that is known. */
    Optional<String> advice(IOException failure, long startedAt) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return Optional.of("if its certificate is from a private authority, name that in tls.ca_file");
            }
        }
        Long asked = askedAt;
        // A refusal comes as an alert, or as a reset if the server closed with bytes unread.
        boolean endedOnceAsked = asked != null
                && asked - startedAt >= 0
                && (failure instanceof SSLHandshakeException
                        || failure.getClass() == SSLException.class
                        || failure.getClass() == SocketException.class);
        if (!endedOnceAsked && !(failure instanceof HungUp)) {
            return Optional.empty();
        }
        return Optional.of(
                keys == null
                        ? "it asks for a client certificate: set tls.cert_file and tls.key_file"
                        : "it refuses the client certificate in tls.cert_file: check its dates, and that the server trusts its authority");
    }

    /** The JDK tells nobody but the key manager that a server has asked for a certificate. */
    private final class WatchedKeys extends X509ExtendedKeyManager {
        @Override
        public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
            askedAt = System.nanoTime();
            return keys == null ? null : keys.chooseClientAlias(keyTypes, issuers, socket);
        }

        @Override
        public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
            return keys == null ? null : keys.getClientAliases(keyType, issuers);
        }

        @Override
        public X509Certificate @Nullable [] getCertificateChain(String alias) {
            return keys == null ? null : keys.getCertificateChain(alias);
        }

        @Override
        public @Nullable PrivateKey getPrivateKey(String alias) {
            return keys == null ? null : keys.getPrivateKey(alias);
        }

        @Override
        public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
            return null;
        }

        @Override
        public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
            return null;
        }
    }
}
