/* The ways in which one part of a block could be encoded, with what each costs. */
#ifndef TCB_CODEC_ENCODER_CHOICE_H
#define TCB_CODEC_ENCODER_CHOICE_H

#include "format/format.h"

/* What a reader pays, in rough sixteenths of a nanosecond: the time to scan an item, plus a share
 * of the time to reach one at random. Only the proportions matter. */
enum {
    TCB_COST_RAW = 2,
    TCB_COST_PACKED = 4,
    TCB_COST_EVEN_COUNTER = 6, /* all have one length, so they are addressed by row */
    TCB_COST_COUNTER = 24,
    TCB_COST_DIFFERENCE = 32,
    TCB_COST_IN_RUN = 3,
    TCB_COST_RUN = 256,
    TCB_COST_IN_SHORT_RUN = 40, /* the most that runs add to an item */
    TCB_COST_LOOKUP = 4,
    TCB_COST_RAW_STRING = 64,
    TCB_COST_FRONT_ENTRY = 256,
    TCB_COST_SEGMENT_PIECE = 128,
    TCB_COST_RAW_ARRAY = 128,
    TCB_COST_FIRST_USE = 1024 /* of anything that is not addressed by row */
};

typedef struct tcb_choice {
    uint64_t size;
    uint64_t seek_size; /* an estimate */
    uint64_t cost;
    uint8_t encoding;     /* of the stream */
    uint8_t inner;        /* of a byte stream, of WHOLE's integers or of a dictionary's indexes */
    uint8_t counter_size; /* of every counter in a VARINT, or 0 for the shortest forms */
    bool composed;        /* the block is an ARRAY, and the stream holds its elements */
    uint8_t lengths;      /* TCB_VARINT or TCB_RLE */
    uint8_t length_size;  /* as `counter_size` */
} tcb_choice;

/* Twelve streams for an int, by three forms of lengths, and a RAW array. */
enum { TCB_MOST_CHOICES = 37 };

/* Choices are listed by encoding number, so the first of the smallest is the exporter's. */
typedef struct tcb_menu {
    tcb_choice *choices;
    size_t count;
    size_t chosen;
    bool complete; /* list even those that are both larger and slower than another */
} tcb_menu;

static inline void tcb_menu_offer(tcb_menu *menu, tcb_choice choice)
{
    menu->choices[menu->count++] = choice;
}

/* `whole` with the sizes and the cost of `part` added. */
static inline tcb_choice tcb_choice_with(tcb_choice whole, tcb_choice part)
{
    whole.size += part.size;
    whole.seek_size += part.seek_size;
    whole.cost += part.cost;
    return whole;
}

static inline size_t tcb_menu_smallest(const tcb_menu *menu)
{
    size_t smallest = 0;
    for (size_t i = 1; i < menu->count; i++)
        if (menu->choices[i].size < menu->choices[smallest].size)
            smallest = i;
    return smallest;
}

/* A slow encoding that is known to need more bytes than this need not be sized. */
static inline uint64_t tcb_menu_limit(const tcb_menu *menu)
{
    return menu->complete || !menu->count ? UINT64_MAX
                                          : menu->choices[tcb_menu_smallest(menu)].size;
}

/* The bytes of seek points for 128 of each thing. They only guide the choice, which is measured
 * afterwards. */
typedef enum tcb_seek_rate {
    TCB_SEEK_COUNTERS = 4,
    TCB_SEEK_DIFFERENCES = 8,
    TCB_SEEK_STRINGS = 16,
    TCB_SEEK_RUNS = 32,
    TCB_SEEK_RAW_ARRAYS = 40,
    TCB_SEEK_SEGMENTED_ENTRIES = 64,
    TCB_SEEK_FRONT_ENTRIES = 80
} tcb_seek_rate;

static inline uint64_t tcb_seek_estimate(uint64_t count, tcb_seek_rate rate)
{
    return count / 128 * rate;
}

#endif
