/* Reading encrypted and signed tables. */
#include "format/seal.h"
#include "table/load.h"

static tcb_status check_mac(const tcb_table *table, const uint8_t *key, tcb_error *error)
{
    if (!table->header.has_mac)
        return TCB_FAIL(error, TCB_ERR_KEY,
                        "missing MAC: a MAC key was given, but the file is not signed");
    return tcb_check_mac(table->crypto, key, (tcb_bytes){table->source.data, table->source.size},
                         error);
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
    *bytes = plain;
    return tcb_decrypt(table->crypto, table->key, table->nonce, offset, (tcb_bytes){stored, size},
                       plain, error);
}
