/* BITPACK: a base plus numbers of a fixed number of bits. */
#ifndef TCB_DECODE_PACKED_H
#define TCB_DECODE_PACKED_H

#include "decode/bytes.h"
#include "kernels/kernels.h"

typedef struct tcb_packed {
    int64_t base;
    unsigned width;
    tcb_byte_stream bytes;
} tcb_packed;

TCB_MUST_CHECK tcb_status tcb_packed_open(tcb_packed *packed, tcb_parser *parser, uint32_t count,
                                          tcb_error *error);

/* Fills `out` with int64_t if `wide`, else with int32_t. */
TCB_MUST_CHECK tcb_status tcb_packed_read(tcb_packed *packed, size_t first, size_t count, bool wide,
                                          void *out, tcb_error *error);

/* One value, where the bytes are RAW. */
TCB_INLINE tcb_status tcb_packed_get(const tcb_packed *packed, size_t index, uint64_t *value,
                                     tcb_error *error)
{
    tcb_block *block = packed->bytes.block;
    uint64_t bit = (uint64_t)packed->bytes.start * 8 + (uint64_t)index * packed->width;
    *value = (uint64_t)packed->base + tcb_bits_at(block->data, block->size, bit, packed->width);
    return tcb_block_check(block, (size_t)(bit / 8), (size_t)((bit + packed->width + 7) / 8),
                           error);
}

/* How many values from `first` the stored runs show to be equal; often none. */
TCB_MUST_CHECK tcb_status tcb_packed_uniform(tcb_packed *packed, size_t first, uint64_t *count,
                                             tcb_error *error);

#endif
