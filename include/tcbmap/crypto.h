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
    void *reserved[4];
};

/* In libtcbmap-crypto. */
TCB_API const tcb_crypto *tcb_crypto_openssl(void);

TCB_END_DECLS

#endif
