package io.github.prioritypubsub.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Map;
import javax.net.ServerSocketFactory;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;

/** A certificate for stand-ins on loopback. Its key is RSA, as AWS's is. */
public final class LoopbackTls {
    private static final String PASSWORD = "changeit";
    private static final HeldCertificate AUTHORITY = new HeldCertificate.Builder()
            .rsa2048()
            .certificateAuthority(0)
            .commonName("Loopback authority")
            .build();
    private static final HeldCertificate CERTIFICATE = new HeldCertificate.Builder()
            .rsa2048()
            .signedBy(AUTHORITY)
            .commonName("Loopback")
            .addSubjectAlternativeName("127.0.0.1")
            .build();

    private LoopbackTls() {}

    public static ServerSocketFactory serverSockets() {
        return new HandshakeCertificates.Builder()
                .heldCertificate(CERTIFICATE)
                .build()
                .sslContext()
                .getServerSocketFactory();
    }

    /**
     * The environment in which Java and Node.js trust it. They still load the public authorities too, as they would for
     * a cloud.
     */
    public static Map<String, String> trustingEnvironment(Path directory) {
        Path pem = directory.resolve("loopback.pem");
        Path store = directory.resolve("loopback.jks");
        try (OutputStream out = Files.newOutputStream(store)) {
            Files.writeString(pem, AUTHORITY.certificatePem());
            KeyStore trusted = KeyStore.getInstance("JKS");
            trusted.load(null, null);
            trusted.setCertificateEntry("loopback", AUTHORITY.certificate());
            for (var authority : new HandshakeCertificates.Builder()
                    .addPlatformTrustedCertificates()
                    .build()
                    .trustManager()
                    .getAcceptedIssuers()) {
                trusted.setCertificateEntry("public-" + trusted.size(), authority);
            }
            trusted.store(out, PASSWORD.toCharArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        return Map.of(
                "JAVA_TOOL_OPTIONS", "-Djavax.net.ssl.trustStore=" + store, "NODE_EXTRA_CA_CERTS", pem.toString());
    }
}
