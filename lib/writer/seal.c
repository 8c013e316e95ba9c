#include "writer/seal.h"

#include "format/format.h"
#include "tcbmap/crypto.h"

/* ChaCha20's 32-bit counter covers this many bytes. Beyond it the key stream would repeat. */
#define LONGEST_KEY_STREAM (UINT64_C(64) << 32)

static bool encrypt_table(const tcb_crypto *crypto, const uint8_t *key, uint8_t *table, size_t size)
{
    uint8_t *body = table + TCB_KEY_CHECK_AT;
    tcb_bytes plain = {body, size - TCB_KEY_CHECK_AT};
    uint8_t digest[TCB_DIGEST_SIZE];
    if (!crypto->sha256(&plain, 1, digest))
        return false;
    table[TCB_FLAGS_AT] = TCB_FLAG_ENCRYPTED;
    table[TCB_CIPHER_AT] = TCB_CIPHER_CHACHA20;
    memcpy(table + TCB_NONCE_AT, digest, TCB_NONCE_SIZE);
    return crypto->chacha20(key, table + TCB_NONCE_AT, 0, body, body, plain.size);
}

static bool sign_table(const tcb_crypto *crypto, const uint8_t *key, uint8_t *table, size_t size)
{
    tcb_bytes covered[] = {{table, TCB_MAC_AT},
                           {table + TCB_KEY_CHECK_AT, size - TCB_KEY_CHECK_AT}};
    uint8_t digest[TCB_DIGEST_SIZE];
    if (!crypto->hmac_sha256(key, covered, TCB_COUNT_OF(covered), digest))
        return false;
    memcpy(table + TCB_MAC_AT, digest, TCB_MAC_SIZE);
    return true;
}

tcb_status tcb_seal_table(const tcb_writer_options *options, uint8_t *table, size_t size,
                          tcb_error *error)
{
    const uint8_t *key = options->encryption_key;
    if (key && !tcb_within(0, size - TCB_KEY_CHECK_AT, LONGEST_KEY_STREAM))
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the table is over the cipher's limit of 256 GiB");
    if (key && !encrypt_table(options->crypto, key, table, size))
        return TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not encrypt");
    if (options->mac_key && !sign_table(options->crypto, options->mac_key, table, size))
        return TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not compute a MAC");
    return TCB_OK;
}
