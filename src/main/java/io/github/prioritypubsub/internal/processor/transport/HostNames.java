package io.github.prioritypubsub.internal.processor.transport;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import okhttp3.ConnectionSpec;
import okhttp3.OkHttpClient;

/**
 * Checks that a server's certificate names its host, by OkHttp's rules. The JDK's refuse a name with an underscore, as
 * Docker Compose makes them. Apache's accept a common name, and a wildcard that matches any short name.
 */
final class HostNames {
    /** Only a client gives out the verifier. A client without TLS loads no trust store. */
    private static final HostnameVerifier VERIFIER = new OkHttpClient.Builder()
            .connectionSpecs(List.of(ConnectionSpec.CLEARTEXT))
            .build()
            .hostnameVerifier();

    private HostNames() {}

    static void check(String host, SSLSession session) throws SSLPeerUnverifiedException {
        if (!VERIFIER.verify(host, session)) {
            throw new SSLPeerUnverifiedException(host + " is not among the certificate's subject alternative names "
                    + namesOf((X509Certificate) session.getPeerCertificates()[0]));
        }
    }

    private static List<String> namesOf(X509Certificate certificate) {
        try {
            // Each entry is a type and a name. Only rare types of name are not text.
            return Stream.ofNullable(certificate.getSubjectAlternativeNames())
                    .flatMap(Collection::stream)
                    .map(entry -> entry.get(1))
                    .filter(String.class::isInstance)
                    .map(String.class::cast)
                    .toList();
        } catch (CertificateParsingException unreadable) {
            return List.of();
        }
    }
}
