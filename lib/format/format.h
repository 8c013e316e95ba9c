/* The format's constants, its header and its descriptors. */
#ifndef TCB_FORMAT_FORMAT_H
#define TCB_FORMAT_FORMAT_H

#include "base/buffer.h"
#include "base/input.h"
#include "tcbmap/types.h"

typedef enum tcb_encoding {
    TCB_RAW,
    TCB_VARINT,
    TCB_DELTA,
    TCB_RLE,
    TCB_DELTA_RLE,
    TCB_DICT,
    TCB_DICT_RLE,
    TCB_DICT_FRONT,
    TCB_DICT_FRONT_RLE,
    TCB_ARRAY,
    TCB_WHOLE,
    TCB_DICT_SEG,
    TCB_DICT_SEG_RLE,
    TCB_BITPACK,
    TCB_ENCODING_COUNT
} tcb_encoding;

/* The first version with each feature. */
enum {
    TCB_SINCE_ROW_BITMAPS = 103,
    TCB_SINCE_SIGNED_HEADER = 106, /* with encoded bitmaps, element bitmaps and encodings 9-13 */
    TCB_SINCE_NO_FIXED_ARRAYS = 107
};

/* The signed header. */
#define TCB_SIGNATURE UINT32_C(0x00424354)
enum {
    TCB_VERSION_AT = 4,
    TCB_FLAGS_AT = 8,
    TCB_CIPHER_AT = 9,
    TCB_NONCE_AT = 10,
    TCB_MAC_AT = 22,
    TCB_KEY_CHECK_AT = 38, /* encryption starts here */
    TCB_SIGNED_HEADER_SIZE = 42,
    TCB_MAC_SIZE = 16,
    TCB_FLAG_ENCRYPTED = 1,
    TCB_CIPHER_CHACHA20 = 1
};

/* A descriptor's wire byte. */
enum {
    TCB_WIRE_ELEMENT_MASK = 0x0F,
    TCB_WIRE_KIND_SHIFT = 4,
    TCB_WIRE_ROW_BITMAP = 0x40,
    TCB_WIRE_ELEMENT_BITMAP = 0x80
};

enum { TCB_DESCRIPTOR_MIN_SIZE = 7, TCB_DESCRIPTOR_MAX_SIZE = 16 };

typedef struct tcb_header {
    uint32_t version;
    bool encrypted;
    bool has_mac;
    uint32_t rows;
    uint32_t descriptors;
} tcb_header;

typedef struct tcb_descriptor {
    int32_t tag;
    uint8_t wire;
    uint8_t encoding;
    uint32_t count; /* not stored from version 107 on */
    uint32_t size;  /* byteLength */
} tcb_descriptor;

/* The header is read in two steps, because what follows the first may be encrypted. */
TCB_MUST_CHECK tcb_status tcb_header_read_clear(tcb_input *in, bool accept_102, tcb_header *header,
                                                tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_header_read_rest(tcb_input *in, tcb_header *header, tcb_error *error);
/* Appends the header of an unsealed table. */
TCB_MUST_CHECK tcb_status tcb_header_write(tcb_buffer *out, const tcb_header *header,
                                           tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_descriptor_read(tcb_input *in, uint32_t version,
                                              tcb_descriptor *descriptor, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_descriptor_write(tcb_buffer *out, uint32_t version,
                                               const tcb_descriptor *descriptor, tcb_error *error);

/* Fills in a zeroed type, in place because copying a fresh one stalls the processor. The element is
 * TCB_UNKNOWN if the wire or the count is not defined in this version. */
void tcb_descriptor_type(const tcb_descriptor *descriptor, uint32_t version, tcb_type *type);
/* The reverse, leaving the encoding and the size 0. From version 107 on, every array is variable.
 */
tcb_descriptor tcb_type_descriptor(tcb_type type, int32_t tag, uint32_t version);

/* Whether a stream of `element`, or a whole block of `type`, may have this encoding. */
bool tcb_stream_allows(tcb_element element, unsigned encoding, uint32_t version);
TCB_INLINE bool tcb_block_allows(tcb_type type, unsigned encoding, uint32_t version)
{
    if (!type.array)
        return tcb_stream_allows(type.element, encoding, version);
    return encoding == TCB_RAW || (encoding == TCB_ARRAY && type.element != TCB_UUID &&
                                   version >= TCB_SINCE_SIGNED_HEADER);
}

/* The bytes in an element's RAW form, or 0 if that varies. */
size_t tcb_raw_width(tcb_element element);

const char *tcb_encoding_name(tcb_encoding encoding);

/* A type's name without its shape, such as "int" or "timespan". */
const char *tcb_element_name(tcb_element element, tcb_logical logical);
const char *tcb_ctype_name(tcb_ctype ctype);

#endif
