/* Sealed files. The core library holds no cryptography: it calls this table of functions, which
 * libtcbmap-crypto fills from OpenSSL and which a program may fill itself. */
#ifndef TCBMAP_CRYPTO_H
#define TCBMAP_CRYPTO_H

#include "types.h"

TCB_BEGIN_DECLS

#define TCB_NONCE_SIZE 12
#define TCB_DIGEST_SIZE 32

typedef struct tcb_bytes {
    const uint8_t *data;
    size_t size;
} tcb_bytes;

/* Each function returns false on failure, and may be called from many threads at once. */
struct tcb_crypto {
    /* out = in XOR the ChaCha20 key stream of RFC 8439 from its byte `position`. `out` may be
     * `in`. */
    bool (*chacha20)(const uint8_t key[TCB_KEY_SIZE], const uint8_t nonce[TCB_NONCE_SIZE],
                     uint64_t position, const uint8_t *in, uint8_t *out, size_t size);
    /* Both digest the parts as if they were joined. */
    bool (*sha256)(const tcb_bytes *parts, size_t count, uint8_t digest[TCB_DIGEST_SIZE]);
    bool (*hmac_sha256)(const uint8_t key[TCB_KEY_SIZE], const tcb_bytes *parts, size_t count,
                        uint8_t digest[TCB_DIGEST_SIZE]);
    /* All three or none: a SHA-256, or with a key an HMAC, of bytes that come in pieces. Without
     * them, sealing needs a copy of the whole table. Ending a digest frees its state. */
    void *(*digest_start)(const uint8_t *key);
    bool (*digest_add)(void *state, const uint8_t *bytes, size_t size);
    bool (*digest_end)(void *state, uint8_t digest[TCB_DIGEST_SIZE]);
    void *reserved[1];
};

/* The rest is in libtcbmap-crypto (pkg-config tcbmap-crypto), and safe in any thread. */

/* Never NULL, and never to be freed. */
TCB_API const tcb_crypto *tcb_crypto_openssl(void);

/* A new key from the system's random source, or TCB_ERR_IO. */
TCB_API TCB_MUST_CHECK tcb_status tcb_crypto_new_key(uint8_t key[TCB_KEY_SIZE], tcb_error *error);

/* A key as text is 64 hex digits. Parsing takes either case, white space around the digits and a
 * UTF-8 byte order mark. Anything else is TCB_ERR_KEY, with a message that quotes none of the text
 * and with `key` wiped. Formatting writes lower case and a terminator. */
#define TCB_KEY_TEXT_SIZE (2 * TCB_KEY_SIZE + 1)
TCB_API TCB_MUST_CHECK tcb_status tcb_crypto_parse_key(const char *text, size_t size,
                                                       uint8_t key[TCB_KEY_SIZE], tcb_error *error);
TCB_API void tcb_crypto_format_key(const uint8_t key[TCB_KEY_SIZE], char text[TCB_KEY_TEXT_SIZE]);

/* Zeroes a secret in a way that the compiler cannot drop. */
TCB_API void tcb_crypto_wipe(void *memory, size_t size);

/* MD5 as terminated lower-case hex, to compare with the exporter's manifest. It finds accidents,
 * not forgeries. TCB_ERR_UNSUPPORTED where OpenSSL is set up without MD5. */
#define TCB_MD5_TEXT_SIZE 33
TCB_API TCB_MUST_CHECK tcb_status tcb_crypto_md5(const void *bytes, size_t size,
                                                 char text[TCB_MD5_TEXT_SIZE], tcb_error *error);

TCB_END_DECLS

#endif
