#include "format/seal.h"

/* ChaCha20's 32-bit counter covers this many bytes. Beyond it the key stream would repeat. */
#define LONGEST_KEY_STREAM (UINT64_C(64) << 32)

enum { CIPHER_STEP = 64 << 10 };

static tcb_status crypto_result(bool done, const char *action, tcb_error *error)
{
    return done ? TCB_OK : TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not %s", action);
}

/* A SHA-256, or with a key an HMAC, of bytes that come in pieces. */
typedef struct running_digest {
    const tcb_crypto *crypto;
    const uint8_t *key;
    void *state;
    tcb_buffer joined; /* for functions that digest only whole messages */
} running_digest;

static const char *digest_action(const running_digest *digest)
{
    return digest->key ? "compute a MAC" : "encrypt";
}

static tcb_status add_to_digest(void *context, const uint8_t *bytes, size_t size, tcb_error *error)
{
    running_digest *digest = context;
    const tcb_crypto *crypto = digest->crypto;
    if (!crypto->digest_start)
        return tcb_buffer_append(&digest->joined, bytes, size, error);
    if (!digest->state)
        digest->state = crypto->digest_start(digest->key);
    return crypto_result(digest->state && crypto->digest_add(digest->state, bytes, size),
                         digest_action(digest), error);
}

/* `status` is that of adding the bytes, of which there were some. */
static tcb_status end_digest(running_digest *digest, tcb_status status,
                             uint8_t result[TCB_DIGEST_SIZE], tcb_error *error)
{
    const tcb_crypto *crypto = digest->crypto;
    tcb_bytes whole = {digest->joined.data, digest->joined.size};
    bool done = false;
    if (digest->state)
        done = crypto->digest_end(digest->state, result);
    else if (status == TCB_OK)
        done = digest->key ? crypto->hmac_sha256(digest->key, &whole, 1, result)
                           : crypto->sha256(&whole, 1, result);
    tcb_buffer_release(&digest->joined);
    return status < 0 ? status : crypto_result(done, digest_action(digest), error);
}

typedef struct sealer {
    const tcb_unsealed *table;
    const tcb_seal_keys *keys;
    tcb_heap *heap;
    uint8_t header[TCB_KEY_CHECK_AT];
    /* While the body is being encrypted. */
    uint8_t *encrypted;
    uint64_t position;
    tcb_sink *sink;
    void *context;
} sealer;

/* The nonce follows from the body, so equal tables give equal files and no others share one. */
static tcb_status derive_nonce(sealer *self, tcb_error *error)
{
    static const uint8_t label[] = "tcbmap nonce";
    const tcb_seal_keys *keys = self->keys;
    uint8_t hash[TCB_DIGEST_SIZE], keyed[TCB_DIGEST_SIZE];
    running_digest digest = {.crypto = keys->crypto, .joined.heap = self->heap};
    tcb_status status = self->table->read_body(self->table->source, add_to_digest, &digest, error);
    TCB_TRY(end_digest(&digest, status, hash, error));
    const tcb_bytes message[] = {{label, sizeof label - 1}, {hash, sizeof hash}};
    if (!keys->unkeyed_nonce)
        TCB_TRY(crypto_result(
            keys->crypto->hmac_sha256(keys->encryption_key, message, TCB_COUNT_OF(message), keyed),
            "encrypt", error));
    memcpy(self->header + TCB_NONCE_AT, keys->unkeyed_nonce ? hash : keyed, TCB_NONCE_SIZE);
    return TCB_OK;
}

static tcb_status encrypt_piece(void *context, const uint8_t *bytes, size_t size, tcb_error *error)
{
    sealer *self = context;
    const tcb_seal_keys *keys = self->keys;
    for (size_t step; size; bytes += step, size -= step, self->position += step) {
        step = TCB_MIN(size, CIPHER_STEP);
        TCB_TRY(
            crypto_result(keys->crypto->chacha20(keys->encryption_key, self->header + TCB_NONCE_AT,
                                                 self->position, bytes, self->encrypted, step),
                          "encrypt", error));
        TCB_TRY(self->sink(self->context, self->encrypted, step, error));
    }
    return TCB_OK;
}

/* The body as it is stored. */
static tcb_status emit_body(sealer *self, tcb_sink *sink, void *context, tcb_error *error)
{
    const tcb_unsealed *table = self->table;
    if (!self->keys->encryption_key)
        return table->read_body(table->source, sink, context, error);
    self->position = 0;
    self->sink = sink;
    self->context = context;
    TCB_TRY(tcb_allocate(self->heap, CIPHER_STEP, &self->encrypted, error));
    tcb_status status = table->read_body(table->source, encrypt_piece, self, error);
    tcb_release(self->heap, self->encrypted, CIPHER_STEP);
    return status;
}

static tcb_status derive_mac(sealer *self, tcb_error *error)
{
    uint8_t mac[TCB_DIGEST_SIZE];
    running_digest digest = {self->keys->crypto, self->keys->mac_key, .joined.heap = self->heap};
    tcb_status status = add_to_digest(&digest, self->header, TCB_MAC_AT, error);
    if (status == TCB_OK)
        status = emit_body(self, add_to_digest, &digest, error);
    TCB_TRY(end_digest(&digest, status, mac, error));
    memcpy(self->header + TCB_MAC_AT, mac, TCB_MAC_SIZE);
    return TCB_OK;
}

tcb_status tcb_seal(const tcb_unsealed *table, const tcb_seal_keys *keys, tcb_heap *heap,
                    tcb_sink *sink, void *context, tcb_error *error)
{
    sealer self = {.table = table, .keys = keys, .heap = heap};
    memcpy(self.header, table->header, sizeof self.header);
    if (keys->encryption_key) {
        if (table->body_size > LONGEST_KEY_STREAM)
            return TCB_FAIL(error, TCB_ERR_LIMIT,
                            "the table is over the cipher's limit of 256 GiB");
        self.header[TCB_FLAGS_AT] = TCB_FLAG_ENCRYPTED;
        self.header[TCB_CIPHER_AT] = TCB_CIPHER_CHACHA20;
        TCB_TRY(derive_nonce(&self, error));
    }
    if (keys->mac_key)
        TCB_TRY(derive_mac(&self, error));
    TCB_TRY(sink(context, self.header, sizeof self.header, error));
    return emit_body(&self, sink, context, error);
}

static bool equal_in_constant_time(const uint8_t *a, const uint8_t *b, size_t size)
{
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < size; i++)
        difference = difference | (a[i] ^ b[i]);
    return !difference;
}

tcb_status tcb_check_mac(const tcb_crypto *crypto, const uint8_t *key, tcb_bytes table,
                         tcb_error *error)
{
    const tcb_bytes covered[] = {{table.data, TCB_MAC_AT},
                                 {table.data + TCB_KEY_CHECK_AT, table.size - TCB_KEY_CHECK_AT}};
    uint8_t mac[TCB_DIGEST_SIZE];
    TCB_TRY(crypto_result(crypto->hmac_sha256(key, covered, TCB_COUNT_OF(covered), mac),
                          "compute a MAC", error));
    if (!equal_in_constant_time(mac, table.data + TCB_MAC_AT, TCB_MAC_SIZE))
        return TCB_FAIL(error, TCB_ERR_KEY,
                        "wrong MAC: the file was changed, or signed with another key");
    return TCB_OK;
}

tcb_status tcb_decrypt(const tcb_crypto *crypto, const uint8_t *key, const uint8_t *nonce,
                       uint64_t offset, tcb_bytes stored, uint8_t *plain, tcb_error *error)
{
    size_t clear =
        offset < TCB_KEY_CHECK_AT ? TCB_MIN(stored.size, TCB_KEY_CHECK_AT - (size_t)offset) : 0;
    memcpy(plain, stored.data, clear);
    return crypto_result(stored.size == clear ||
                             crypto->chacha20(key, nonce, offset + clear - TCB_KEY_CHECK_AT,
                                              stored.data + clear, plain + clear,
                                              stored.size - clear),
                         "decrypt", error);
}
