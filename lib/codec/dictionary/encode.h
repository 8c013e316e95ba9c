/* The dictionary encodings: DICT, DICT_FRONT and DICT_SEG, each with and without runs. */
#ifndef TCB_CODEC_DICTIONARY_ENCODE_H
#define TCB_CODEC_DICTIONARY_ENCODE_H

#include "codec/dictionary/front_encode.h"
#include "codec/encoder/value_list.h"

/* What sizing the dictionaries of some values found out, and writing one needs again. */
typedef struct tcb_dictionaries {
    const tcb_value_list *values;
    tcb_pool numbers; /* strings have their pool and indexes in `values` already */
    tcb_items number_indexes;
    tcb_front_list sorted;
    tcb_segments segments;
    tcb_arena arena;
} tcb_dictionaries;

/* Offers those that `version` allows. Release `*made` even on failure. */
TCB_MUST_CHECK tcb_status tcb_offer_dictionaries(tcb_menu *menu, const tcb_value_list *values,
                                                 uint32_t version, tcb_heap *heap,
                                                 tcb_dictionaries **made, tcb_error *error);

uint8_t *tcb_put_dictionary(uint8_t *out, const tcb_dictionaries *dictionaries,
                            const tcb_choice *choice);

/* Releasing NULL does nothing. */
void tcb_dictionaries_release(tcb_dictionaries *dictionaries);

#endif
