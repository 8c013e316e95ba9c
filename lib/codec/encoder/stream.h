/* A stream of values: every encoding that its element allows. */
#ifndef TCB_CODEC_ENCODER_STREAM_H
#define TCB_CODEC_ENCODER_STREAM_H

#include "codec/bytes/encode.h"
#include "codec/dictionary/encode.h"

/* Start one as {.values = values}. The rest is what sizing finds out for writing. */
typedef struct tcb_stream_plan {
    const tcb_value_list *values;
    tcb_packing packing;
    tcb_dictionaries *dictionaries;
} tcb_stream_plan;

tcb_choice tcb_raw_choice(const tcb_value_list *values);

/* Offers the encodings that `version` allows, RAW first. Release the plan even on failure. */
TCB_MUST_CHECK tcb_status tcb_offer_stream(tcb_menu *menu, tcb_stream_plan *plan, uint32_t version,
                                           tcb_heap *heap, tcb_error *error);

uint8_t *tcb_put_raw(uint8_t *out, const tcb_value_list *values, size_t first, size_t count);
uint8_t *tcb_put_stream(uint8_t *out, const tcb_stream_plan *plan, const tcb_choice *choice);

static inline void tcb_stream_plan_release(tcb_stream_plan *plan)
{
    tcb_dictionaries_release(plan->dictionaries);
    plan->dictionaries = NULL;
}

#endif
