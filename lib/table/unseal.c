/* Reading encrypted and signed tables. */
#include "table/load.h"

static bool equal_in_constant_time(const uint8_t *a, const uint8_t *b, size_t size)
{
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < size; i++)
        difference = difference | (a[i] ^ b[i]);
    return !difference;
}

static tcb_status check_mac(const tcb_table *table, const uint8_t *key, tcb_error *error)
{
    if (!table->header.has_mac)
        return TCB_FAIL(error, TCB_ERR_KEY,
                        "missing MAC: a MAC key was given, but the file is not signed");
    const uint8_t *data = table->source.data;
    const tcb_bytes parts[] = {{data, TCB_MAC_AT},
                               {data + TCB_KEY_CHECK_AT, table->source.size - TCB_KEY_CHECK_AT}};
    uint8_t digest[TCB_DIGEST_SIZE];
    if (!table->crypto->hmac_sha256(key, parts, TCB_COUNT_OF(parts), digest))
        return TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not compute a MAC");
    if (!equal_in_constant_time(digest, data + TCB_MAC_AT, TCB_MAC_SIZE))
        return TCB_FAIL(error, TCB_ERR_KEY,
                        "wrong MAC: the file was changed, or signed with another key");
    return TCB_OK;
}

tcb_status tcb_load_seal(tcb_table *table, const tcb_options *options, tcb_error *error)
{
    table->crypto = options->crypto;
    if ((options->encryption_key || options->mac_key) && !table->crypto)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "a key was given without the crypto library (libtcbmap-crypto)");
    if (options->mac_key)
        TCB_TRY(check_mac(table, options->mac_key, error));
    if (!table->header.encrypted)
        return TCB_OK;
    if (!options->encryption_key)
        return TCB_FAIL(error, TCB_ERR_KEY, "missing key: the file is encrypted");
    memcpy(table->key, options->encryption_key, sizeof table->key);
    memcpy(table->nonce, table->source.data + TCB_NONCE_AT, sizeof table->nonce);
    return TCB_OK;
}

tcb_status tcb_table_bytes(const tcb_table *table, uint64_t offset, size_t size, tcb_arena *arena,
                           const uint8_t **bytes, tcb_error *error)
{
    const uint8_t *stored =
        offset ? table->source.data + offset : tcb_source_start(&table->source, size);
    *bytes = stored;
    if (!table->header.encrypted)
        return TCB_OK;

    /* The copy is as aligned as its place in the file, which the writer may have chosen. */
    size_t lead = (size_t)(offset % _Alignof(max_align_t));
    uint8_t *plain;
    TCB_TRY(tcb_arena_allocate(arena, (uint64_t)lead + size, &plain, error));
    plain += lead;
    size_t clear = offset < TCB_KEY_CHECK_AT ? TCB_MIN(size, TCB_KEY_CHECK_AT - (size_t)offset) : 0;
    memcpy(plain, stored, clear);
    if (size > clear &&
        !table->crypto->chacha20(table->key, table->nonce, offset + clear - TCB_KEY_CHECK_AT,
                                 stored + clear, plain + clear, size - clear))
        return TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not decrypt");
    *bytes = plain;
    return TCB_OK;
}
