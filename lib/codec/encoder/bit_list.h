/* A presence bitmap that grows in a spool. */
#ifndef TCB_CODEC_ENCODER_BIT_LIST_H
#define TCB_CODEC_ENCODER_BIT_LIST_H

#include "codec/encoder/spool.h"

/* How far a list has grown. */
typedef struct tcb_bit_list_end {
    uint64_t count;
    uint8_t partial; /* the bits after the last whole byte, padded with zeros */
} tcb_bit_list_end;

/* Start one as {.bytes = tcb_spool_start(spill)}, and release `bytes`. */
typedef struct tcb_bit_list {
    tcb_spool bytes;
    tcb_bit_list_end end;
} tcb_bit_list;

/* Appends `count` bits from bit `first`. NULL `bits` are all ones. */
TCB_MUST_CHECK tcb_status tcb_bit_list_append(tcb_bit_list *list, const uint8_t *bits, size_t first,
                                              size_t count, tcb_error *error);

/* Drops the bits that were appended since the list had this end. */
void tcb_bit_list_rewind(tcb_bit_list *list, tcb_bit_list_end end);

/* Appends the bitmap to `out`, padded to a byte. */
TCB_MUST_CHECK tcb_status tcb_bit_list_write(const tcb_bit_list *list, tcb_spool *out,
                                             tcb_error *error);

typedef struct tcb_bit_reader {
    const tcb_bit_list *list;
    tcb_spool_reader chunks; /* release its `loaded` when done */
    tcb_bytes chunk;
    size_t bit; /* the next one of `chunk` */
} tcb_bit_reader;

static inline tcb_bit_reader tcb_bit_list_read(const tcb_bit_list *list)
{
    return (tcb_bit_reader){.list = list, .chunks = tcb_spool_read(&list->bytes)};
}

/* Copies the next `count` bits to bit `at` of `out`, which has TCB_ENCODE_SLACK to spare. */
TCB_MUST_CHECK tcb_status tcb_bit_reader_take(tcb_bit_reader *reader, size_t count, uint8_t *out,
                                              size_t at, tcb_error *error);

#endif
