/* The primitives that sealed files need, from OpenSSL. Freeing a context wipes its key. */
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <string.h>

#include "tcbmap/crypto.h"

enum {
    CHACHA_BLOCK_SIZE = 64,
    CHACHA_COUNTER_SIZE = 4,
    LARGEST_CIPHER_STEP = 1 << 30 /* OpenSSL's lengths are ints */
};

/* RFC 8439 has a 32-bit block counter, where OpenSSL would carry into the nonce. */
#define KEY_STREAM_SIZE ((uint64_t)CHACHA_BLOCK_SIZE << 32)

static bool apply_key_stream(EVP_CIPHER_CTX *cipher, const uint8_t *in, uint8_t *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        int step = size - done < LARGEST_CIPHER_STEP ? (int)(size - done) : LARGEST_CIPHER_STEP;
        int written;
        if (!EVP_EncryptUpdate(cipher, out + done, &written, in + done, step) || written != step)
            return false;
        done += (size_t)step;
    }
    return true;
}

static bool openssl_chacha20(const uint8_t key[TCB_KEY_SIZE], const uint8_t nonce[TCB_NONCE_SIZE],
                             uint64_t position, const uint8_t *in, uint8_t *out, size_t size)
{
    if (position > KEY_STREAM_SIZE || size > KEY_STREAM_SIZE - position)
        return false;
    /* OpenSSL's IV is the little-endian block counter and then the nonce. */
    uint8_t iv[CHACHA_COUNTER_SIZE + TCB_NONCE_SIZE];
    for (unsigned i = 0; i < CHACHA_COUNTER_SIZE; i++)
        iv[i] = (uint8_t)(position / CHACHA_BLOCK_SIZE >> 8 * i);
    memcpy(iv + CHACHA_COUNTER_SIZE, nonce, TCB_NONCE_SIZE);

    uint8_t skipped[CHACHA_BLOCK_SIZE] = {0};
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    bool done = cipher && EVP_EncryptInit_ex(cipher, EVP_chacha20(), NULL, key, iv) &&
                apply_key_stream(cipher, skipped, skipped, position % CHACHA_BLOCK_SIZE) &&
                apply_key_stream(cipher, in, out, size);
    EVP_CIPHER_CTX_free(cipher);
    tcb_crypto_wipe(skipped, sizeof skipped);
    return done;
}

static bool openssl_sha256(const tcb_bytes *parts, size_t count, uint8_t digest[TCB_DIGEST_SIZE])
{
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    bool done = hash && EVP_DigestInit_ex(hash, EVP_sha256(), NULL);
    for (size_t i = 0; done && i < count; i++)
        done = EVP_DigestUpdate(hash, parts[i].data, parts[i].size);
    done = done && EVP_DigestFinal_ex(hash, digest, NULL);
    EVP_MD_CTX_free(hash);
    return done;
}

static bool openssl_hmac_sha256(const uint8_t key[TCB_KEY_SIZE], const tcb_bytes *parts,
                                size_t count, uint8_t digest[TCB_DIGEST_SIZE])
{
    char hash_name[] = OSSL_DIGEST_NAME_SHA2_256;
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, hash_name, 0),
        OSSL_PARAM_construct_end()};
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, OSSL_MAC_NAME_HMAC, NULL);
    EVP_MAC_CTX *mac = algorithm ? EVP_MAC_CTX_new(algorithm) : NULL;
    bool done = mac && EVP_MAC_init(mac, key, TCB_KEY_SIZE, parameters);
    for (size_t i = 0; done && i < count; i++)
        done = EVP_MAC_update(mac, parts[i].data, parts[i].size);
    size_t written;
    done = done && EVP_MAC_final(mac, digest, &written, TCB_DIGEST_SIZE);
    EVP_MAC_CTX_free(mac);
    EVP_MAC_free(algorithm);
    return done;
}

const tcb_crypto *tcb_crypto_openssl(void)
{
    static const tcb_crypto functions = {
        .chacha20 = openssl_chacha20, .sha256 = openssl_sha256, .hmac_sha256 = openssl_hmac_sha256};
    return &functions;
}
