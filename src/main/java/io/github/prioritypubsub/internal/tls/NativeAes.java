package io.github.prioritypubsub.internal.tls;

import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.NoSuchPaddingException;
import org.conscrypt.Conscrypt;
import org.jspecify.annotations.Nullable;

/**
 * Gives the JDK's TLS the AES-GCM of BoringSSL, and nothing else of it. The JDK uses the CPU's AES instructions only
 * under its optimising compiler, which the launcher turns off, and is twenty times slower without them.
 */
public final class NativeAes extends Provider {
    private static final String CIPHER = "AES/GCM/NoPadding";

    private NativeAes() {
        super("NativeAes", "1", "AES-GCM from Conscrypt");
    }

    /** Puts it just before the JDK's own ciphers, so that a provider which the user put first, as for FIPS, stays first. */
    public static void install() {
        Security.insertProviderAt(
                new NativeAes(), Arrays.asList(Security.getProviders()).indexOf(Security.getProvider("SunJCE")) + 1);
    }

    /** Null passes the request to the next provider, as it must where the native library does not load. */
    @Override
    public @Nullable Service getService(String type, String algorithm) {
        Provider library =
                type.equals("Cipher") && algorithm.equalsIgnoreCase(CIPHER) && askedByTls() ? Library.PROVIDER : null;
        return library == null
                ? null
                : new Service(this, type, CIPHER, ArrayCipher.class.getName(), null, null) {
                    @Override
                    public Object newInstance(@Nullable Object parameter) throws NoSuchAlgorithmException {
                        try {
                            return new ArrayCipher(Cipher.getInstance(CIPHER, library));
                        } catch (NoSuchPaddingException e) {
                            throw new NoSuchAlgorithmException(e);
                        }
                    }
                };
    }

    /** A plug-in keeps the JDK's cipher, which takes more sizes of key and encrypts a stream piece by piece. */
    private static boolean askedByTls() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith("sun.security.ssl.")));
    }

    /** Loaded at the first use of TLS. */
    private static final class Library {
        static final @Nullable Provider PROVIDER = Conscrypt.isAvailable() ? Conscrypt.newProvider() : null;
    }
}
