#include "os/spill_file.h"

#include "base/arith.h"
#include "base/heap.h"
#include "os/write.h"

/* Each stretch of this size has its number as its nonce. No offset is written twice. */
enum { CIPHER_STRETCH = 32 << 10 };

void tcb_spill_file_encrypt(tcb_spill_file *spilled, const tcb_crypto *crypto, const uint8_t *key)
{
    if (!key)
        return;
    spilled->crypto = crypto;
    memcpy(spilled->key, key, sizeof spilled->key);
}

void tcb_spill_file_close(tcb_spill_file *spilled)
{
    if (spilled->is_open)
        tcb_file_close(spilled->file);
    tcb_wipe(spilled, sizeof *spilled);
}

static tcb_status check_cipher(bool succeeded, tcb_error *error)
{
    return succeeded ? TCB_OK : TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not encrypt");
}

/* Each file gets a key of its own, derived from what no other file shares with it. */
static tcb_status derive_file_key(tcb_spill_file *spilled, tcb_error *error)
{
    static const uint8_t label[] = "tcbmap spill";
    struct {
        tcb_file_identity file;
        uint64_t time;
    } unique = {.time = tcb_os_now()};
    tcb_path_kind kind;
    TCB_TRY(tcb_file_identify(spilled->file, &kind, &unique.file, error));
    const tcb_bytes message[] = {{label, sizeof label}, {(const uint8_t *)&unique, sizeof unique}};
    uint8_t key[TCB_DIGEST_SIZE];
    bool derived = spilled->crypto->hmac_sha256(spilled->key, message, TCB_COUNT_OF(message), key);
    if (derived)
        memcpy(spilled->key, key, sizeof spilled->key);
    tcb_wipe(key, sizeof key);
    return check_cipher(derived, error);
}

/* The caller holds the lock. */
static tcb_status open_spill_file(tcb_spill_file *spilled, tcb_error *error)
{
    TCB_TRY(tcb_file_open_temporary(&spilled->file, error));
    tcb_status status = spilled->crypto ? derive_file_key(spilled, error) : TCB_OK;
    spilled->is_open = status == TCB_OK;
    if (!spilled->is_open)
        tcb_file_close(spilled->file);
    return status;
}

/* Encrypts or decrypts the bytes at `offset`, and lowers `*size` to those in that stretch. */
static tcb_status apply_cipher(const tcb_spill_file *spilled, uint64_t offset, const uint8_t *in,
                               uint8_t *out, size_t *size, tcb_error *error)
{
    uint8_t nonce[TCB_NONCE_SIZE] = {0};
    tcb_store_u64(nonce, offset / CIPHER_STRETCH);
    size_t position = offset % CIPHER_STRETCH;
    *size = TCB_MIN(*size, CIPHER_STRETCH - position);
    return check_cipher(spilled->crypto->chacha20(spilled->key, nonce, position, in, out, *size),
                        error);
}

static tcb_status write_encrypted(const tcb_spill_file *spilled, uint64_t offset,
                                  const uint8_t *bytes, size_t size, tcb_error *error)
{
    uint8_t encrypted[CIPHER_STRETCH];
    for (size_t done = 0, step; done < size; done += step) {
        step = size - done;
        TCB_TRY(apply_cipher(spilled, offset + done, bytes + done, encrypted, &step, error));
        TCB_TRY(tcb_file_write_at(spilled->file, offset + done, encrypted, step, error));
    }
    return TCB_OK;
}

tcb_status tcb_spill_file_append(tcb_spill_file *spilled, const void *bytes, size_t size,
                                 uint64_t *offset, tcb_error *error)
{
    tcb_lock_acquire(&spilled->lock);
    tcb_status status = spilled->is_open ? TCB_OK : open_spill_file(spilled, error);
    *offset = spilled->size;
    spilled->size += size;
    tcb_lock_release(&spilled->lock);
    TCB_TRY(status);
    return spilled->crypto ? write_encrypted(spilled, *offset, bytes, size, error)
                           : tcb_file_write_at(spilled->file, *offset, bytes, size, error);
}

tcb_status tcb_spill_file_read(const tcb_spill_file *spilled, uint64_t offset, void *bytes,
                               size_t size, tcb_error *error)
{
    uint8_t *out = bytes;
    for (size_t done = 0, got; done < size; done += got) {
        TCB_TRY(
            tcb_file_read_at(spilled->file, offset + done, out + done, size - done, &got, error));
        if (!got)
            return TCB_FAIL(error, TCB_ERR_IO, "a temporary file was cut short");
    }
    for (size_t done = 0, step; spilled->crypto && done < size; done += step) {
        step = size - done;
        TCB_TRY(apply_cipher(spilled, offset + done, out + done, out + done, &step, error));
    }
    return TCB_OK;
}
