/* Values that can be found from their row number alone.
 *
 * Random reads wait on memory, and a processor overlaps fewer of them the more instructions each
 * has waiting. So RAW and packed numbers are one kind of field, which a short formula fetches, and
 * varints of one length are added up without looking for their end.
 */
#ifndef TCB_CODEC_ADDRESS_H
#define TCB_CODEC_ADDRESS_H

#include "codec/values.h"

typedef struct tcb_address {
    /* The rows that the formula serves. It leaves out the last ones, where a load could pass the
     * block and the block's end has to be checked. */
    uint32_t rows;
    uint32_t width;
    const uint8_t *data;
    uint64_t mask;
    uint64_t base;

    /* For varints, which are of width / 8 bytes; otherwise 0. No valid one reaches it, folded. */
    uint32_t folded_limit;
    const uint8_t *entries; /* of the dictionary, if there is one */
} tcb_address;

/* `rows` is 0 if the values cannot be addressed. */
tcb_address tcb_address_of(const tcb_values *values);

TCB_INLINE const uint8_t *tcb_address_byte(const tcb_address *address, size_t row)
{
    return address->data + (size_t)((uint64_t)row * address->width / 8);
}

TCB_INLINE uint64_t tcb_address_field(const tcb_address *address, size_t row)
{
    unsigned shift = (uint64_t)row * address->width % 8;
    return tcb_load_u64(tcb_address_byte(address, row)) >> shift & address->mask;
}

/* False if the varint is malformed, or has any of the `forbidden` bits in its first byte. */
TCB_INLINE bool tcb_address_varint(const tcb_address *address, size_t row, unsigned forbidden,
                                   size_t *folded)
{
    const uint8_t *bytes = address->data + row * (address->width / 8);
    size_t first = bytes[0];
    if (address->width == 8) {
        *folded = first;
        return !(first & forbidden) && first < address->folded_limit;
    }
    if (TCB_UNLIKELY((first & (0x80 | forbidden)) != 0x80))
        return false;
    size_t rest = bytes[1];
    if (address->width == 24) {
        if (TCB_UNLIKELY(rest < 0x80))
            return false;
        rest += ((size_t)bytes[2] << 7) - 0x80;
    }
    /* The limit also catches a last byte that claims more follow. */
    *folded = first + (rest << 7) - 0x80;
    return *folded < address->folded_limit;
}

/* Stores one value whose checksum has been checked, as a C type of `size` bytes. `unbuilt` is the
 * dictionary if it may lack the entry. False if the value or its entry is malformed. */
TCB_INLINE bool tcb_address_get(const tcb_address *address, tcb_dictionary *unbuilt, tcb_ctype as,
                                size_t size, size_t row, void *out)
{
    if (as == TCB_AS_UUID) {
        memcpy(out, tcb_address_byte(address, row), size);
        return true;
    }
    size_t folded;
    if (as == TCB_AS_STRING || (as != TCB_AS_BOOL && as != TCB_AS_I32 && address->entries)) {
        /* A code is not negative, so it is half of its folded form. */
        if (TCB_UNLIKELY(!tcb_address_varint(address, row, 1, &folded)) ||
            (unbuilt && tcb_dictionary_build_entry(unbuilt, (uint32_t)folded / 2, NULL) < 0))
            return false;
        memcpy(out, address->entries + folded * (size / 2), size);
        return true;
    }
    uint64_t number;
    if (as != TCB_AS_I32 || TCB_LIKELY(!address->folded_limit))
        number = address->base + tcb_address_field(address, row);
    else if (tcb_address_varint(address, row, 0, &folded))
        number = (uint64_t)tcb_zigzag_decode(folded);
    else
        return false;
    if (as == TCB_AS_BOOL)
        number = (uint32_t)number != 0;
    memcpy(out, &number, TCB_MIN(size, sizeof number));
    return true;
}

/* Checks the checksum of one value. */
TCB_INLINE tcb_status tcb_address_check(const tcb_address *address, tcb_block *block, size_t row,
                                        tcb_error *error)
{
    uint64_t bit = (uint64_t)(address->data - block->data) * 8 + (uint64_t)row * address->width;
    return tcb_block_check(block, (size_t)(bit / 8), (size_t)((bit + address->width + 7) / 8),
                           error);
}

#endif
