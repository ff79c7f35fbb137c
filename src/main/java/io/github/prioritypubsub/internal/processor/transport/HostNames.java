package io.github.prioritypubsub.internal.processor.transport;

import java.util.List;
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
            throw new SSLPeerUnverifiedException(host + " is not among the certificate's subject alternative names");
        }
    }
}
