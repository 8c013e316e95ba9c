/* BITPACK: a base plus numbers of a fixed number of bits. */
#ifndef TCB_CODEC_PACKED_DECODE_H
#define TCB_CODEC_PACKED_DECODE_H

#include "codec/bytes/decode.h"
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

/* How many values from `first` the stored runs show to be equal; often none. */
TCB_MUST_CHECK tcb_status tcb_packed_uniform(tcb_packed *packed, size_t first, uint64_t *count,
                                             tcb_error *error);

#endif
