#include "format/root.h"

#include "format/types.h"
#include "kernels/kernels.h"

uint64_t tcb_root_checksum(const uint8_t *head, size_t size, uint32_t version)
{
    size_t start = version >= TCB_SINCE_SIGNED_HEADER ? TCB_KEY_CHECK_AT : 0;
    return tcb_kernels()->checksum(head + start, size - start) + version;
}

/* The checksum leaves the nonce out because sealing sets it; until then it is zero. */
static bool has_stray_nonce(const tcb_header *header, const uint8_t *head)
{
    static const uint8_t zero[TCB_MAC_AT - TCB_NONCE_AT];
    return header->version >= TCB_SINCE_SIGNED_HEADER && !header->encrypted &&
           memcmp(head + TCB_NONCE_AT, zero, sizeof zero) != 0;
}

tcb_status tcb_root_read_start(tcb_root_reader *reader, const tcb_header *header,
                               const uint8_t *head, size_t root_at, size_t size, tcb_error *error)
{
    size_t covered = size - TCB_CHECKSUM_SIZE;
    *reader = (tcb_root_reader){.in = {head, covered, root_at, 0}, .slice_kinds = 1};
    if (size - root_at < TCB_CHECKSUM_SIZE || has_stray_nonce(header, head) ||
        tcb_root_checksum(head, covered, header->version) != tcb_load_u64(head + covered))
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, size,
                           "checksum mismatch in the header, descriptors or names, which end");

    tcb_input *in = &reader->in;
    TCB_TRY(tcb_input_u8(in, &reader->version, error));
    if (reader->version < 1 || reader->version > TCB_ROOT_VERSION)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "extension version %d is not supported (expected %d)", reader->version,
                        TCB_ROOT_VERSION);
    TCB_TRY(tcb_input_u8(in, &reader->chunk_shift, error));
    if (reader->chunk_shift < TCB_MIN_CHUNK_SHIFT || reader->chunk_shift > TCB_MAX_CHUNK_SHIFT)
        return TCB_MALFORMED(in, error, "the chunk size is out of range");
    if (reader->version == 1)
        return TCB_OK;
    const uint8_t *id;
    TCB_TRY(tcb_input_take(in, sizeof reader->content_id, &id, error));
    reader->content_id = tcb_load_u64(id);
    return tcb_input_u8(in, &reader->slice_kinds, error);
}

tcb_status tcb_root_write_start(tcb_buffer *head, tcb_error *error)
{
    static const uint8_t start[] = {TCB_ROOT_VERSION, TCB_DEFAULT_CHUNK_SHIFT,
                                    [TCB_CONTENT_ID_AT + sizeof(uint64_t)] = TCB_SLICE_KINDS};
    return tcb_buffer_append(head, start, sizeof start, error);
}

TCB_INLINE tcb_status read_root_string(tcb_input *in, tcb_slice *string, tcb_error *error)
{
    TCB_TRY(tcb_input_count(in, &string->size, error));
    string->at = (uint32_t)in->at;
    return tcb_input_skip(in, string->size, error);
}

static tcb_status write_root_string(tcb_buffer *head, const void *bytes, size_t size,
                                    tcb_error *error)
{
    TCB_TRY(tcb_buffer_append_counter(head, (int64_t)size, error));
    return tcb_buffer_append(head, bytes, size, error);
}

/* Kinds from a later release are passed over. */
static tcb_status read_slices(tcb_root_reader *reader, tcb_slice *slices, tcb_error *error)
{
    for (unsigned kind = 0; kind < reader->slice_kinds; kind++) {
        uint32_t size;
        TCB_TRY(tcb_input_count(&reader->in, &size, error));
        if (!size || kind >= TCB_SLICE_KINDS)
            continue;
        uint64_t *end = &reader->slice_ends[kind];
        uint64_t at = reader->version == 1 ? *end : tcb_slice_start(*end);
        slices[kind] = (tcb_slice){(uint32_t)at, size};
        *end = at + size;
    }
    return TCB_OK;
}

tcb_status tcb_root_read_column(tcb_root_reader *reader, tcb_root_column *column, tcb_type *type,
                                tcb_string *name, tcb_arena *arena, tcb_error *error)
{
    tcb_input *in = &reader->in;
    uint8_t logical;
    tcb_slice parameters = {0}, text;
    TCB_TRY(tcb_input_u8(in, &logical, error));
    if (reader->version > 1)
        TCB_TRY(read_root_string(in, &parameters, error));
    TCB_TRY(read_slices(reader, column->slices, error));
    TCB_TRY(read_root_string(in, &column->outline, error));
    TCB_TRY(read_root_string(in, &text, error));
    *name = (tcb_string){(const char *)in->data + text.at, text.size};
    tcb_input own = {in->data, (size_t)parameters.at + parameters.size, parameters.at, 0};
    column->is_unsigned = logical == TCB_UINT64;
    return tcb_type_parameters_read(type, logical, &own, arena, error);
}

static tcb_status write_root_type(tcb_buffer *head, tcb_type type, tcb_buffer *parameters,
                                  tcb_error *error)
{
    uint8_t logical = (uint8_t)type.logical;
    TCB_TRY(tcb_buffer_append(head, &logical, 1, error));
    TCB_TRY(tcb_type_parameters_write(type, parameters, error));
    return write_root_string(head, parameters->data, parameters->size, error);
}

tcb_status tcb_root_write_column(tcb_buffer *head, const tcb_field *field,
                                 const uint32_t slice_sizes[TCB_SLICE_KINDS], tcb_string outline,
                                 tcb_error *error)
{
    tcb_buffer parameters = {.heap = head->heap};
    tcb_status status = write_root_type(head, field->type, &parameters, error);
    tcb_buffer_release(&parameters);
    TCB_TRY(status);
    for (size_t kind = 0; kind < TCB_SLICE_KINDS; kind++)
        TCB_TRY(tcb_buffer_append_counter(head, slice_sizes[kind], error));
    TCB_TRY(write_root_string(head, outline.data, outline.size, error));
    return write_root_string(head, field->name, field->name ? strlen(field->name) : 0, error);
}

tcb_status tcb_root_write_key_head(tcb_buffer *head, tcb_string key_head, tcb_error *error)
{
    return write_root_string(head, key_head.data, key_head.size, error);
}

tcb_status tcb_root_write_end(tcb_buffer *head, tcb_error *error)
{
    static const uint8_t blank[TCB_CHECKSUM_SIZE];
    return tcb_buffer_append(head, blank, sizeof blank, error);
}

uint64_t tcb_root_stamp(uint8_t *head, size_t root_at, size_t size, uint32_t version,
                        uint64_t sums_hash)
{
    size_t covered = size - TCB_CHECKSUM_SIZE;
    uint8_t *field = head + root_at + TCB_CONTENT_ID_AT;
    tcb_store_u64(field, sums_hash);
    uint64_t id = tcb_root_checksum(head, covered, version);
    id += !id; /* 0 stands for none */
    tcb_store_u64(field, id);
    tcb_store_u64(head + covered, tcb_root_checksum(head, covered, version));
    return id;
}
