/* The header and the descriptors, read and written. */
#include <inttypes.h>

#include "format/format.h"

enum { SHORT_HEADER_SIZE = 5 };

static tcb_status check_version(uint32_t version, bool is_signed, bool accept_102, tcb_error *error)
{
    if (is_signed ? version == 106 || version == 107
                  : version == 103 || (version == 102 && accept_102))
        return TCB_OK;
    const char *advice = !is_signed && version == 102
                             ? "; read it with --accept-102 (the accept_102 option), or upgrade "
                               "it with tcb convert"
                             : "";
    return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                    "table format version %" PRIu32 " is not supported (expected %d)%s", version,
                    is_signed ? 106 : 103, advice);
}

static tcb_status read_flags(tcb_input *in, uint8_t known, uint8_t *flags, tcb_error *error)
{
    TCB_TRY(tcb_input_u8(in, flags, error));
    if (*flags & ~known)
        return TCB_FAIL_AT(error, TCB_ERR_UNSUPPORTED, in->at - 1, "unknown header flags 0x%02x",
                           *flags);
    return TCB_OK;
}

static tcb_status read_seal(tcb_input *in, tcb_header *header, tcb_error *error)
{
    uint8_t flags;
    uint8_t cipher;
    const uint8_t *mac;
    TCB_TRY(read_flags(in, TCB_FLAG_ENCRYPTED, &flags, error));
    TCB_TRY(tcb_input_u8(in, &cipher, error));
    header->encrypted = flags;
    if (cipher != (header->encrypted ? TCB_CIPHER_CHACHA20 : 0))
        return TCB_FAIL_AT(error, TCB_ERR_UNSUPPORTED, TCB_CIPHER_AT,
                           "cipher %d is not supported in %s file", cipher,
                           header->encrypted ? "an encrypted" : "an unencrypted");
    TCB_TRY(tcb_input_skip(in, TCB_MAC_AT - TCB_NONCE_AT, error));
    TCB_TRY(tcb_input_take(in, TCB_MAC_SIZE, &mac, error));
    header->has_mac = tcb_load_u64(mac) || tcb_load_u64(mac + 8);
    return TCB_OK;
}

tcb_status tcb_header_read_clear(tcb_input *in, bool accept_102, tcb_header *header,
                                 tcb_error *error)
{
    *header = (tcb_header){0};
    uint32_t first = 0;
    if (tcb_input_u32(in, &first, NULL) < 0 ||
        (first != TCB_SIGNATURE && (first < 100 || first > 199)))
        return TCB_FAIL(error, TCB_ERR_NOT_TCB, "not a TCB file");

    bool is_signed = first == TCB_SIGNATURE;
    header->version = first;
    if (is_signed)
        TCB_TRY(tcb_input_u32(in, &header->version, error));
    TCB_TRY(check_version(header->version, is_signed, accept_102, error));
    uint8_t flags;
    return is_signed ? read_seal(in, header, error) : read_flags(in, 0, &flags, error);
}

tcb_status tcb_header_read_rest(tcb_input *in, tcb_header *header, tcb_error *error)
{
    if (header->version >= TCB_SINCE_SIGNED_HEADER) {
        uint32_t key_check;
        TCB_TRY(tcb_input_u32(in, &key_check, error));
        if (key_check != TCB_SIGNATURE && header->encrypted)
            return TCB_FAIL(error, TCB_ERR_KEY, "wrong key: it does not decrypt this file");
        if (key_check != TCB_SIGNATURE)
            return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, TCB_KEY_CHECK_AT,
                               "the header's key check is damaged");
    }
    TCB_TRY(tcb_input_count(in, &header->rows, error));
    TCB_TRY(tcb_input_count(in, &header->descriptors, error));
    if (header->descriptors > TCB_MAX_DESCRIPTORS)
        return TCB_FAIL(error, TCB_ERR_LIMIT,
                        "%" PRIu32 " columns are over the limit of %d descriptors",
                        header->descriptors, TCB_MAX_DESCRIPTORS);
    return TCB_OK;
}

tcb_status tcb_header_write(tcb_buffer *out, const tcb_header *header, tcb_error *error)
{
    uint8_t bytes[TCB_SIGNED_HEADER_SIZE] = {0};
    bool is_signed = header->version >= TCB_SINCE_SIGNED_HEADER;
    tcb_store_u32(bytes, is_signed ? TCB_SIGNATURE : header->version);
    if (is_signed) {
        tcb_store_u32(bytes + TCB_VERSION_AT, header->version);
        tcb_store_u32(bytes + TCB_KEY_CHECK_AT, TCB_SIGNATURE);
    }
    TCB_TRY(tcb_buffer_append(out, bytes, is_signed ? sizeof bytes : SHORT_HEADER_SIZE, error));
    TCB_TRY(tcb_buffer_append_counter(out, header->rows, error));
    return tcb_buffer_append_counter(out, header->descriptors, error);
}

tcb_status tcb_descriptor_read(tcb_input *in, uint32_t version, tcb_descriptor *descriptor,
                               tcb_error *error)
{
    uint64_t start = in->origin + in->at;
    TCB_TRY(tcb_input_counter32(in, &descriptor->tag, error));
    if (descriptor->tag < 1)
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, start, "column tag %" PRId32 " is below 1",
                           descriptor->tag);
    TCB_TRY(tcb_input_u8(in, &descriptor->wire, error));
    TCB_TRY(tcb_input_u8(in, &descriptor->encoding, error));
    descriptor->count = 0;
    if (version < TCB_SINCE_NO_FIXED_ARRAYS)
        TCB_TRY(tcb_input_count(in, &descriptor->count, error));
    TCB_TRY(tcb_input_u32(in, &descriptor->size, error));
    if (descriptor->size <= TCB_MAX_ROWS)
        return TCB_OK;
    tcb_error_set(error, TCB_ERR_CORRUPT, start,
                  "the block's length is over the format's limit of 2^31 - 1 bytes");
    tcb_error_blame(error, descriptor->tag, NULL);
    return TCB_ERR_CORRUPT;
}

tcb_status tcb_descriptor_write(tcb_buffer *out, uint32_t version, const tcb_descriptor *descriptor,
                                tcb_error *error)
{
    uint8_t bytes[TCB_DESCRIPTOR_MAX_SIZE];
    size_t size = tcb_counter_put(bytes, descriptor->tag);
    bytes[size++] = descriptor->wire;
    bytes[size++] = descriptor->encoding;
    if (version < TCB_SINCE_NO_FIXED_ARRAYS)
        size += tcb_counter_put(bytes + size, descriptor->count);
    tcb_store_u32(bytes + size, descriptor->size);
    return tcb_buffer_append(out, bytes, size + sizeof descriptor->size, error);
}

void tcb_descriptor_type(const tcb_descriptor *descriptor, uint32_t version, tcb_type *type)
{
    unsigned element = descriptor->wire & TCB_WIRE_ELEMENT_MASK;
    unsigned kind = descriptor->wire >> TCB_WIRE_KIND_SHIFT & 3;
    uint32_t count = descriptor->count;
    bool nullable = descriptor->wire & TCB_WIRE_ROW_BITMAP;
    bool element_nullable = descriptor->wire & TCB_WIRE_ELEMENT_BITMAP;

    bool shape_defined =
        version >= TCB_SINCE_NO_FIXED_ARRAYS
            ? kind <= 1
            : (kind == 0 && count == 1) || (kind == 1 && count >= 1) || (kind == 2 && count == 0);
    if (element >= TCB_UNKNOWN || !shape_defined || (nullable && version < TCB_SINCE_ROW_BITMAPS) ||
        (element_nullable && (kind == 0 || version < TCB_SINCE_SIGNED_HEADER))) {
        type->element = TCB_UNKNOWN;
        return;
    }
    type->element = (tcb_element)element;
    type->nullable = nullable;
    type->array = kind != 0;
    type->element_nullable = element_nullable;
    type->fixed_length = kind == 1 ? count : 0;
}

tcb_descriptor tcb_type_descriptor(tcb_type type, int32_t tag, uint32_t version)
{
    bool counted = version < TCB_SINCE_NO_FIXED_ARRAYS;
    unsigned kind = counted && type.array && !type.fixed_length ? 2 : type.array;
    unsigned wire = (unsigned)type.element | kind << TCB_WIRE_KIND_SHIFT |
                    (type.nullable ? TCB_WIRE_ROW_BITMAP : 0U) |
                    (type.element_nullable ? TCB_WIRE_ELEMENT_BITMAP : 0U);
    uint32_t count = type.array ? type.fixed_length : 1;
    return (tcb_descriptor){.tag = tag, .wire = (uint8_t)wire, .count = counted ? count : 0};
}
