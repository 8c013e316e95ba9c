#include "codec/address.h"

/* What a 64-bit load still holds after a shift by up to 7, and enough for a million entries. */
enum { WIDEST_SHIFTED_FIELD = 57, LONGEST_ADDRESSED_VARINT = 3 };

static bool describe_varints(const tcb_values *values, tcb_address *address)
{
    unsigned stride = values->integers.stride;
    if (!stride || stride > LONGEST_ADDRESSED_VARINT || values->encoding == TCB_WHOLE)
        return false;
    address->width = stride * 8;
    address->folded_limit = UINT32_C(1) << 7 * stride;
    if (values->dictionary) {
        address->entries = values->dictionary->entries;
        address->folded_limit = TCB_MIN(address->folded_limit, values->dictionary->count * 2);
    }
    return true;
}

static bool describe_fields(const tcb_values *values, tcb_address *address)
{
    const tcb_packed *packed = &values->packed;
    switch (values->form) {
    case TCB_FORM_FIXED: address->width = values->size * 8; return true;
    case TCB_FORM_INTEGERS: return describe_varints(values, address);
    case TCB_FORM_PACKED:
        address->data = values->block->data + packed->bytes.start;
        address->width = packed->width;
        address->base = (uint64_t)packed->base;
        return packed->bytes.encoding == TCB_RAW &&
               (packed->width <= WIDEST_SHIFTED_FIELD || packed->width == 64);
    default: return false;
    }
}

tcb_address tcb_address_of(const tcb_values *values)
{
    tcb_address address = {.data = values->block->data + values->start};
    if (!values->count || !describe_fields(values, &address))
        return (tcb_address){0};
    address.mask = tcb_low_bits(TCB_MIN(address.width, 64));
    size_t size = values->block->size - (size_t)(address.data - values->block->data);
    uint64_t loadable = (uint64_t)(size - TCB_MIN(size, sizeof(uint64_t))) * 8 / address.width;
    address.rows = (uint32_t)TCB_MIN(loadable, values->count - 1);
    return address;
}
