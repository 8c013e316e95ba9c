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

/* One of the two is in use. */
typedef struct digest_state {
    EVP_MD_CTX *hash;
    EVP_MAC_CTX *mac;
} digest_state;

static void free_digest(digest_state *state)
{
    EVP_MD_CTX_free(state->hash);
    EVP_MAC_CTX_free(state->mac);
    OPENSSL_free(state);
}

static bool start_hmac(digest_state *state, const uint8_t *key)
{
    char hash_name[] = OSSL_DIGEST_NAME_SHA2_256;
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, hash_name, 0),
        OSSL_PARAM_construct_end()};
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, OSSL_MAC_NAME_HMAC, NULL);
    state->mac = algorithm ? EVP_MAC_CTX_new(algorithm) : NULL;
    EVP_MAC_free(algorithm); /* the context has its own reference */
    return state->mac && EVP_MAC_init(state->mac, key, TCB_KEY_SIZE, parameters);
}

static bool start_sha256(digest_state *state)
{
    state->hash = EVP_MD_CTX_new();
    return state->hash && EVP_DigestInit_ex(state->hash, EVP_sha256(), NULL);
}

static void *openssl_digest_start(const uint8_t *key)
{
    digest_state *state = OPENSSL_zalloc(sizeof *state);
    if (!state || (key ? start_hmac(state, key) : start_sha256(state)))
        return state;
    free_digest(state);
    return NULL;
}

static bool openssl_digest_add(void *context, const uint8_t *bytes, size_t size)
{
    const digest_state *state = context;
    return state->mac ? EVP_MAC_update(state->mac, bytes, size)
                      : EVP_DigestUpdate(state->hash, bytes, size);
}

static bool openssl_digest_end(void *context, uint8_t digest[TCB_DIGEST_SIZE])
{
    digest_state *state = context;
    bool done = state->mac ? EVP_MAC_final(state->mac, digest, &(size_t){0}, TCB_DIGEST_SIZE)
                           : EVP_DigestFinal_ex(state->hash, digest, NULL);
    free_digest(state);
    return done;
}

/* Without a key, a plain SHA-256. */
static bool openssl_hmac_sha256(const uint8_t *key, const tcb_bytes *parts, size_t count,
                                uint8_t digest[TCB_DIGEST_SIZE])
{
    void *state = openssl_digest_start(key);
    bool added = state;
    for (size_t i = 0; added && i < count; i++)
        added = openssl_digest_add(state, parts[i].data, parts[i].size);
    return state && openssl_digest_end(state, digest) && added;
}

static bool openssl_sha256(const tcb_bytes *parts, size_t count, uint8_t digest[TCB_DIGEST_SIZE])
{
    return openssl_hmac_sha256(NULL, parts, count, digest);
}

const tcb_crypto *tcb_crypto_openssl(void)
{
    static const tcb_crypto functions = {.chacha20 = openssl_chacha20,
                                         .sha256 = openssl_sha256,
                                         .hmac_sha256 = openssl_hmac_sha256,
                                         .digest_start = openssl_digest_start,
                                         .digest_add = openssl_digest_add,
                                         .digest_end = openssl_digest_end};
    return &functions;
}
