package io.github.prioritypubsub.internal.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import java.util.Random;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.NoSuchPaddingException;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.conscrypt.Conscrypt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NativeAesTest {
    private static final String GCM = "AES/GCM/NoPadding";
    private static final int TAG = 16;

    /** Offers to any caller what {@link NativeAes} offers to TLS alone. */
    private final Provider nativeAes = new Provider("Test", "1", "") {
        @Override
        public Service getService(String type, String algorithm) {
            return !algorithm.equalsIgnoreCase(GCM)
                    ? null
                    : new Service(this, type, GCM, "", null, null) {
                        @Override
                        public Object newInstance(Object parameter) throws NoSuchAlgorithmException {
                            try {
                                return new ArrayCipher(Cipher.getInstance(GCM, Conscrypt.newProvider()));
                            } catch (NoSuchPaddingException e) {
                                throw new NoSuchAlgorithmException(e);
                            }
                        }
                    };
        }
    };

    private final Random random = new Random(1);

    @BeforeEach
    void needsTheLibrary() {
        assumeTrue(Conscrypt.isAvailable(), "Conscrypt has no library for this platform");
    }

    @ParameterizedTest
    @CsvSource({"16, 0", "16, 1", "32, 15", "32, 1000", "16, 16384", "32, 16385"})
    void aRecordIsSealedAsTheJdkSealsItAndOpenedInPlace(int keyBytes, int length) throws GeneralSecurityException {
        byte[] key = bytes(keyBytes);
        byte[] text = bytes(length);
        byte[] expected =
                cipher(Security.getProvider("SunJCE"), Cipher.ENCRYPT_MODE, key).doFinal(text);

        byte[] record = Arrays.copyOf(text, length + TAG);
        cipher(nativeAes, Cipher.ENCRYPT_MODE, key)
                .doFinal(ByteBuffer.wrap(record, 0, length), ByteBuffer.wrap(record));
        assertThat(record).isEqualTo(expected);

        int opened =
                cipher(nativeAes, Cipher.DECRYPT_MODE, key).doFinal(ByteBuffer.wrap(record), ByteBuffer.wrap(record));
        assertThat(Arrays.copyOf(record, opened)).isEqualTo(text);
    }

    /** Network libraries hand TLS such buffers. */
    @ParameterizedTest
    @ValueSource(ints = {0, 100, 16384})
    void aRecordOutsideTheHeapIsSealedAndOpenedInPlace(int length) throws GeneralSecurityException {
        byte[] key = bytes(32);
        byte[] text = bytes(length);
        ByteBuffer record = ByteBuffer.allocateDirect(length + TAG).put(0, text);

        cipher(nativeAes, Cipher.ENCRYPT_MODE, key).doFinal(record.slice(0, length), record.duplicate());
        int opened = cipher(nativeAes, Cipher.DECRYPT_MODE, key).doFinal(record.duplicate(), record.duplicate());

        assertThat(record.slice(0, opened)).isEqualTo(ByteBuffer.wrap(text));
    }

    @Test
    void aChangedRecordIsRefused() throws GeneralSecurityException {
        byte[] key = bytes(32);
        byte[] record = cipher(nativeAes, Cipher.ENCRYPT_MODE, key).doFinal(bytes(100));
        record[50] ^= 1;

        Cipher opening = cipher(nativeAes, Cipher.DECRYPT_MODE, key);
        assertThatThrownBy(() -> opening.doFinal(ByteBuffer.wrap(record), ByteBuffer.wrap(record)))
                .isInstanceOf(AEADBadTagException.class);
    }

    @Test
    void aPluginKeepsTheJdksCipher() throws GeneralSecurityException {
        NativeAes.install();
        try {
            assertThat(Cipher.getInstance(GCM).getProvider().getName()).isEqualTo("SunJCE");
            assertThat(Security.getProviders()[0].getName()).isEqualTo("SUN");
        } finally {
            Security.removeProvider("NativeAes");
        }
    }

    private static Cipher cipher(Provider provider, int mode, byte[] key) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(GCM, provider);
        cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG * Byte.SIZE, new byte[12]));
        cipher.updateAAD(new byte[] {23, 3, 3});
        return cipher;
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
