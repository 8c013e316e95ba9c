#include "codec/encoder/spill.h"

#include "base/arith.h"
#include "os/map.h"
#include "os/write.h"

enum {
    SMALLEST_CHUNK = 4 << 10,
    /* malloc() takes larger sizes straight from the system, at two calls each. */
    LARGEST_CHUNK = 96 << 10,
    /* The last chunks of all columns take about this share of the limit. */
    CHUNKS_PER_COLUMN_LIMIT = 16,
    /* Less than this is not worth a file of its own. */
    SMALLEST_MAPPED_SCRATCH = 256 << 10
};

/* What precedes each allocation of the scratch heap. */
typedef union scratch_header {
    tcb_mapping mapping;
    max_align_t alignment;
} scratch_header;

static scratch_header *map_scratch(size_t size)
{
    tcb_file file;
    tcb_mapping mapping;
    if (tcb_file_open_temporary(&file, NULL) < 0)
        return NULL;
    scratch_header *header = (void *)tcb_os_map_scratch(&mapping, file, size);
    tcb_file_close(file);
    if (header)
        header->mapping = mapping;
    return header;
}

/* A build without mmap has only memory to offer. */
static void *allocate_scratch(void *context, size_t size)
{
    tcb_spill *spill = context;
    size_t whole = sizeof(scratch_header) + size;
    bool fits = tcb_within(atomic_load(&spill->heap.used), whole, spill->limit);
    bool maps = !fits && size >= SMALLEST_MAPPED_SCRATCH && !spill->crypto;
    scratch_header *header = maps ? map_scratch(whole) : NULL;
    if (header)
        return header + 1;
    if (tcb_allocate(&spill->heap, whole, &header, NULL) < 0)
        return NULL;
    header->mapping.start = NULL;
    return header + 1;
}

static void release_scratch(void *context, void *memory, size_t size)
{
    tcb_spill *spill = context;
    scratch_header *header = (scratch_header *)memory - 1;
    tcb_mapping mapping = header->mapping;
    if (mapping.start)
        tcb_os_unmap(&mapping);
    else
        tcb_release(&spill->heap, header, sizeof *header + size);
}

void tcb_spill_init(tcb_spill *spill, const tcb_allocator *allocator, uint64_t limit)
{
    *spill = (tcb_spill){.limit = limit};
    tcb_heap_init(&spill->heap, allocator, TCB_NO_LIMIT);
    tcb_heap_init(&spill->scratch, &(tcb_allocator){allocate_scratch, release_scratch, spill},
                  TCB_NO_LIMIT);
    tcb_spill_expect_columns(spill, 1);
}

void tcb_spill_close(tcb_spill *spill)
{
    if (spill->has_file)
        tcb_file_close(spill->file);
    tcb_wipe(spill->key, sizeof spill->key);
}

void tcb_spill_encrypt(tcb_spill *spill, const tcb_crypto *crypto, const uint8_t *key)
{
    spill->crypto = crypto;
    memcpy(spill->key, key, sizeof spill->key);
}

void tcb_spill_expect_columns(tcb_spill *spill, size_t columns)
{
    uint64_t share = spill->limit / CHUNKS_PER_COLUMN_LIMIT / columns;
    spill->chunk_size = (size_t)TCB_MAX(TCB_MIN(share, LARGEST_CHUNK), SMALLEST_CHUNK);
}

/* The user never named the spill file, so the message says what it is for. */
static tcb_status blame_spill_file(tcb_status status, tcb_error *error)
{
    if (status < 0)
        tcb_error_prefix(error, "spilling to TMPDIR at the memory limit");
    return status;
}

/* Each file gets a key of its own, derived from what no other file shares with it. */
static tcb_status derive_file_key(tcb_spill *spill, tcb_error *error)
{
    static const uint8_t label[] = "tcbmap spill";
    struct {
        tcb_file_identity file;
        uint64_t time;
    } unique = {.time = tcb_os_now()};
    tcb_path_kind kind;
    TCB_TRY(tcb_file_identify(spill->file, &kind, &unique.file, error));
    const tcb_bytes message[] = {{label, sizeof label}, {(const uint8_t *)&unique, sizeof unique}};
    uint8_t key[TCB_DIGEST_SIZE];
    bool derived = spill->crypto->hmac_sha256(spill->key, message, TCB_COUNT_OF(message), key);
    if (derived)
        memcpy(spill->key, key, sizeof spill->key);
    tcb_wipe(key, sizeof key);
    return derived ? TCB_OK : TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not encrypt");
}

/* The caller holds the lock. */
static tcb_status open_spill_file(tcb_spill *spill, tcb_error *error)
{
    TCB_TRY(tcb_file_open_temporary(&spill->file, error));
    tcb_status status = spill->crypto ? derive_file_key(spill, error) : TCB_OK;
    spill->has_file = status == TCB_OK;
    if (!spill->has_file)
        tcb_file_close(spill->file);
    return status;
}

/* No offset is written twice, so a chunk's offset serves as its nonce. */
static tcb_status apply_cipher(const tcb_spill *spill, uint64_t offset, const uint8_t *in,
                               uint8_t *out, size_t size, tcb_error *error)
{
    uint8_t nonce[TCB_NONCE_SIZE] = {0};
    tcb_store_u64(nonce, offset);
    if (!spill->crypto->chacha20(spill->key, nonce, 0, in, out, size))
        return TCB_FAIL(error, TCB_ERR_IO, "the crypto library could not encrypt");
    return TCB_OK;
}

static tcb_status write_encrypted(tcb_spill *spill, uint64_t offset, const uint8_t *bytes,
                                  size_t size, tcb_error *error)
{
    uint8_t *encrypted;
    TCB_TRY(tcb_allocate(&spill->heap, size, &encrypted, error));
    tcb_status status = apply_cipher(spill, offset, bytes, encrypted, size, error);
    if (status == TCB_OK)
        status = tcb_file_write_at(spill->file, offset, encrypted, size, error);
    tcb_release(&spill->heap, encrypted, size);
    return status;
}

tcb_status tcb_spill_write(tcb_spill *spill, const uint8_t *bytes, size_t size, uint64_t *offset,
                           tcb_error *error)
{
    tcb_lock_acquire(&spill->lock);
    tcb_status status = spill->has_file ? TCB_OK : open_spill_file(spill, error);
    *offset = spill->file_size;
    spill->file_size += size;
    tcb_lock_release(&spill->lock);
    if (status == TCB_OK)
        status = spill->crypto ? write_encrypted(spill, *offset, bytes, size, error)
                               : tcb_file_write_at(spill->file, *offset, bytes, size, error);
    return blame_spill_file(status, error);
}

tcb_status tcb_spill_read(const tcb_spill *spill, uint64_t offset, uint8_t *bytes, size_t size,
                          tcb_error *error)
{
    for (size_t done = 0, got = 0; done < size; done += got) {
        tcb_status status =
            tcb_file_read_at(spill->file, offset + done, bytes + done, size - done, &got, error);
        if (status == TCB_OK && !got)
            status = TCB_FAIL(error, TCB_ERR_IO, "the file was cut short");
        TCB_TRY(blame_spill_file(status, error));
    }
    return spill->crypto ? apply_cipher(spill, offset, bytes, bytes, size, error) : TCB_OK;
}
