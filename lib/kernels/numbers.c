#include "kernels/numbers.h"

#include <math.h>

tcb_batch tcb_batch_of(tcb_ctype ctype, bool is_unsigned, const void *values, size_t count)
{
    tcb_batch batch = {ctype, {values, 0, count, 64, is_unsigned ? TCB_UNSIGNED : TCB_SIGNED}, 0};
    if (ctype == TCB_AS_BOOL) {
        batch.numbers.width = 8;
        batch.numbers.kind = TCB_UNSIGNED;
        batch.base = tcb_integer_ordinal(0);
    } else if (ctype == TCB_AS_I32) {
        batch.numbers.width = 32;
        batch.base = tcb_integer_ordinal(INT32_MIN);
    } else if (tcb_is_real(ctype)) {
        batch.numbers.width = ctype == TCB_AS_F32 ? 32 : 64;
        batch.numbers.kind = TCB_REALS;
    }
    batch.numbers.size = count * batch.numbers.width / 8;
    return batch;
}

/* The magnitude bits of infinity. */
static int64_t infinity_of(unsigned width)
{
    return width == 32 ? INT64_C(0xFF) << 23 : INT64_C(0x7FF) << 52;
}

/* The magnitude bits, with the sign, of the nearest real of this width from `value` upward if
 * `direction` is 1, or downward if -1. */
static int64_t signed_magnitude(double value, unsigned width, int direction)
{
    if (width == 64)
        return (int64_t)(tcb_real_ordinal(value) - TCB_ORDINAL_OF_ZERO);
    float nearest = (float)value;
    int64_t magnitude = tcb_load_u32(&nearest) & INT32_MAX;
    bool falls_short = direction > 0 ? nearest < value : nearest > value;
    return (nearest < 0 ? -magnitude : magnitude) + (falls_short ? direction : 0);
}

/* To the match kernel, a real of magnitude m is m, or -m - 1 if it is negative. The NaNs of both
 * signs then lie together, where the numbers wrap round. */
static bool real_interval(unsigned width, uint64_t low, uint64_t high, tcb_interval *interval)
{
    int64_t infinity = infinity_of(width), from = infinity + 1, to = infinity + 1;
    if (high < tcb_real_ordinal(-INFINITY))
        return false;
    if (low <= tcb_real_ordinal(INFINITY))
        from = signed_magnitude(tcb_ordinal_real(low), width, 1);
    if (high != TCB_ORDINAL_OF_NAN)
        to = signed_magnitude(tcb_ordinal_real(high), width, -1);
    uint64_t first = (uint64_t)(from - (from <= 0));
    uint64_t last = (uint64_t)(to > infinity ? -to - 1 : to - (to < 0));
    *interval = (tcb_interval){first, (last - first) & tcb_low_bits(width)};
    return from <= to;
}

static bool integer_interval(const tcb_batch *batch, uint64_t low, uint64_t high,
                             tcb_interval *interval)
{
    low = TCB_MAX(low, batch->base);
    high = TCB_MIN(high, batch->base + tcb_low_bits(batch->numbers.width));
    *interval = (tcb_interval){(low - batch->base) ^ tcb_sign_flip(&batch->numbers), high - low};
    return low <= high;
}

void tcb_match_ordinals(const tcb_batch *batch, uint64_t low, uint64_t high, uint8_t *out)
{
    const tcb_numbers *numbers = &batch->numbers;
    tcb_interval interval;
    if (numbers->kind == TCB_REALS ? real_interval(numbers->width, low, high, &interval)
                                   : integer_interval(batch, low, high, &interval))
        tcb_kernels()->match(numbers, interval, out);
    else
        memset(out, 0, tcb_bitmap_size(numbers->count));
}

/* NaNs are rare, so they are looked for only once a sum has shown one. */
bool tcb_summarize_without_nans(const tcb_numbers *reals, const uint8_t *bits,
                                tcb_real_summary *summary)
{
    const tcb_kernel_table *kernels = tcb_kernels();
    *summary = kernels->summarize_reals(reals, bits);
    if (TCB_LIKELY(!isnan(summary->sum)))
        return false;
    uint8_t kept[TCB_MOST_NUMBERS / 8];
    tcb_match_ordinals(&(tcb_batch){.numbers = *reals}, 0, tcb_real_ordinal(INFINITY), kept);
    if (bits)
        kernels->combine_bits(kept, bits, tcb_bitmap_size(reals->count), TCB_AND);
    *summary = kernels->summarize_reals(reals, kept);
    return kernels->count_bits(kept, reals->count) <
           (bits ? kernels->count_bits(bits, reals->count) : reals->count);
}

TCB_INLINE bool find_text_extremes(tcb_ctype ctype, size_t size, const tcb_numbers *texts,
                                   const uint8_t *bits, tcb_value *min, tcb_value *max)
{
    tcb_value least = {.uuid = {{0}}}, most = least, value = least;
    bool found = false;
    for (size_t i = 0; i < texts->count; i++) {
        if (!tcb_bit(bits, i))
            continue;
        memcpy(&value, texts->bytes + i * size, size);
        if (!found)
            least = most = value;
        else if (tcb_compare_texts(ctype, &value, &most) > 0)
            most = value;
        else if (tcb_compare_texts(ctype, &value, &least) < 0)
            least = value;
        found = true;
    }
    *min = least;
    *max = most;
    return found;
}

bool tcb_text_extremes(const tcb_batch *batch, const uint8_t *bits, tcb_value *min, tcb_value *max)
{
    if (batch->ctype == TCB_AS_UUID)
        return find_text_extremes(TCB_AS_UUID, sizeof(tcb_uuid), &batch->numbers, bits, min, max);
    return find_text_extremes(TCB_AS_STRING, sizeof(tcb_string), &batch->numbers, bits, min, max);
}
