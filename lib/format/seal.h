/* Sealing and unsealing. Both the cipher and the MAC cover a table's body, which is its bytes from
 * the key check on; the MAC also covers the header before its own field. */
#ifndef TCB_FORMAT_SEAL_H
#define TCB_FORMAT_SEAL_H

#include "base/sink.h"
#include "format/format.h"
#include "tcbmap/crypto.h"

typedef struct tcb_seal_keys {
    const tcb_crypto *crypto;
    const uint8_t *encryption_key; /* either may be NULL */
    const uint8_t *mac_key;
    /* Take the nonce from the body alone, as the exporter does. That lets anyone confirm a guess
     * at the contents. */
    bool unkeyed_nonce;
} tcb_seal_keys;

/* An unsealed table with a signed header. */
typedef struct tcb_unsealed {
    const uint8_t *header; /* TCB_KEY_CHECK_AT bytes */
    uint64_t body_size;
    /* Hands the body to `sink`. It is called up to three times. */
    tcb_status (*read_body)(const void *source, tcb_sink *sink, void *context, tcb_error *error);
    const void *source;
} tcb_unsealed;

/* Hands the sealed table to `sink`. */
TCB_MUST_CHECK tcb_status tcb_seal(const tcb_unsealed *table, const tcb_seal_keys *keys,
                                   tcb_heap *heap, tcb_sink *sink, void *context, tcb_error *error);

/* `table` has a signed header. */
TCB_MUST_CHECK tcb_status tcb_check_mac(const tcb_crypto *crypto, const uint8_t *key,
                                        tcb_bytes table, tcb_error *error);

/* Decrypts the bytes that lie at `offset` of a table. */
TCB_MUST_CHECK tcb_status tcb_decrypt(const tcb_crypto *crypto, const uint8_t *key,
                                      const uint8_t *nonce, uint64_t offset, tcb_bytes stored,
                                      uint8_t *plain, tcb_error *error);

#endif
