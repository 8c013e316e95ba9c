/* Checks of one kernel table against plain models. Every variant, the portable one included, must
 * match the same models. Nothing here needs Check, so cross builds can run it from plain_main.c. */
#ifndef TESTS_KERNELS_CASES_H
#define TESTS_KERNELS_CASES_H

#include "kernels/kernels.h"

typedef struct kernel_case {
    const char *name;
    void (*run)(const tcb_kernel_table *kernels);
} kernel_case;

extern const kernel_case kernel_cases[];
extern const size_t kernel_case_count;

/* Runs one case on every variant. A failure is printed and ends the process. */
void run_kernel_case(const kernel_case *test, uint64_t seed);

_Noreturn void case_failed(const char *file, int line, const char *condition);
#define expect(condition) ((condition) ? (void)0 : case_failed(__FILE__, __LINE__, #condition))

uint64_t any_bits(void);
size_t any_below(size_t limit);
/* Mostly small, since tails are where kernels go wrong, but at times up to MOST_ITEMS. */
size_t any_count(void);
enum { MOST_ITEMS = 3000 };

/* Memory that touches an inaccessible page at its end or, less often, at its start. A slot holds
 * one piece at a time. */
typedef enum guard_slot { INPUT, SECOND_INPUT, OUTPUT, GUARD_SLOTS } guard_slot;
void *guarded(guard_slot slot, size_t size);
void *guarded_copy(guard_slot slot, const void *bytes, size_t size);
uint8_t *guarded_noise(guard_slot slot, size_t size);
/* From all 0s to all 1s, scattered or in runs, with noise in the padding. */
uint8_t *guarded_bitmap(guard_slot slot, size_t count);

static inline bool bit_of(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> index % 8 & 1;
}

typedef void case_function(const tcb_kernel_table *kernels);
case_function check_counter_examples, check_decode_varints, check_skip_varints, check_prefix_sum,
    check_runs, check_fill;
case_function check_unpack, check_all_below, check_gather, check_narrow_bytes, check_clear_absent,
    check_summarize32, check_summarize32_extremes;
case_function check_summarize, check_summarize_fullest, check_summarize_reals, check_match,
    check_match_codes;
case_function check_direct_bits, check_direct_counters, check_direct_slots, check_direct_spans,
    check_gather_bits, check_expand_runs;
case_function check_utf8_sequences, check_utf8_texts, check_match_bytes, check_checksum,
    check_bitmap_scans, check_combine_bits;

#endif
