/* The byte streams of bitmaps and of BITPACK. */
#ifndef TCB_CODEC_BYTES_ENCODE_H
#define TCB_CODEC_BYTES_ENCODE_H

#include "codec/integers/encode.h"
#include "codec/packed/encode.h"

void tcb_offer_bitmap(tcb_menu *menu, const tcb_bit_list *bitmap);
uint8_t *tcb_put_bitmap(uint8_t *out, const tcb_bit_list *bitmap, const tcb_choice *choice);

/* Integers of 4 or 8 bytes, at least one, and how they are packed. */
typedef struct tcb_packing {
    const tcb_items *items;
    int64_t base;
    unsigned width;
} tcb_packing;

tcb_packing tcb_packing_between(const tcb_items *items, int64_t min, int64_t max);
tcb_packing tcb_packing_of_bigints(const tcb_items *items);

void tcb_offer_bitpack(tcb_menu *menu, const tcb_packing *packing);
uint8_t *tcb_put_bitpack(uint8_t *out, const tcb_packing *packing, const tcb_choice *choice);

#endif
