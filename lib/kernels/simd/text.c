/* UTF-8 and searching for bytes. A step takes 32 bytes. */
#include "kernels/scalar.h"

#if defined(TCB_AVX2)
#include "kernels/x86/text.h"
#elif defined(TCB_NEON)
#include "kernels/arm/text.h"
#endif

#ifdef TCB_SIMD

enum {
    UTF8_STEP = 32,
    UTF8_BEHIND = 3,
    UTF8_FEW = 12 /* below this many bytes, a scalar loop wins */
};

/* Whether the last character of at least three bytes of text lacks none of its bytes. */
TCB_STEP bool ends_whole(const uint8_t *end)
{
    return end[-1] < 0xC0 && end[-2] < 0xE0 && end[-3] < 0xF0;
}

/* One step over a copy of up to 32 bytes, with zeros before and after. */
TCB_STEP bool starts_as_utf8(const uint8_t *text, size_t size)
{
    uint8_t padded[UTF8_BEHIND + UTF8_STEP] = {0};
    memcpy(padded + UTF8_BEHIND, text, size);
    return tcb_utf8_step(padded + UTF8_BEHIND);
}

TCB_SIMD TCB_NOINLINE static bool is_utf8_by_steps(const uint8_t *text, size_t size)
{
    if (size <= UTF8_STEP)
        return starts_as_utf8(text, size) && ends_whole(text + size);
    if (!tcb_is_short_ascii(text, UTF8_BEHIND) && !starts_as_utf8(text, UTF8_STEP))
        return false;
    /* The last step overlaps the one before. */
    for (size_t at = UTF8_BEHIND; at < size - UTF8_STEP; at += UTF8_STEP)
        if (!tcb_utf8_step(text + at))
            return false;
    return tcb_utf8_step(text + size - UTF8_STEP) && ends_whole(text + size);
}

bool tcb_simd_is_utf8(const uint8_t *text, size_t size)
{
    if (size <= UTF8_STEP && tcb_is_short_ascii(text, size))
        return true;
    bool fits_steps = size <= UTF8_STEP ? size >= UTF8_FEW : size >= UTF8_BEHIND + UTF8_STEP;
    return fits_steps ? is_utf8_by_steps(text, size) : tcb_portable_is_utf8(text, size);
}

TCB_SIMD void tcb_simd_match_bytes(const uint8_t *text, size_t blocks,
                                   const uint8_t wanted[TCB_MATCHED_BYTES], uint8_t *bits)
{
    uint8_t own[TCB_MATCHED_BYTES]; /* no store can alias a copy, so it stays in registers */
    memcpy(own, wanted, sizeof own);
    for (size_t i = 0; i < 2 * blocks; i++)
        tcb_store_u32(bits + 4 * i, tcb_match_step(text + 32 * i, own));
}

#endif
