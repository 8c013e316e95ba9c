/* The AVX2 steps for text. */
#ifndef TCB_KERNELS_X86_TEXT_H
#define TCB_KERNELS_X86_TEXT_H

#include "kernels/x86/avx2.h"

TCB_STEP __m256i tcb_by_low_nibble(const uint8_t *table, __m256i bytes)
{
    return _mm256_shuffle_epi8(tcb_repeat128(table),
                               _mm256_and_si256(bytes, _mm256_set1_epi8(0x0F)));
}

TCB_STEP __m256i tcb_by_high_nibble(const uint8_t *table, __m256i bytes)
{
    return tcb_by_low_nibble(table, _mm256_srli_epi16(bytes, 4));
}

/* Whether each of 32 bytes may follow the three before it, which are read too. */
TCB_STEP bool tcb_utf8_step(const uint8_t *text)
{
    __m256i bytes = tcb_load256(text), back3 = tcb_load256(text - 3);
    if (_mm256_movemask_epi8(_mm256_or_si256(bytes, back3)) == 0)
        return true;
    __m256i back1 = tcb_load256(text - 1), back2 = tcb_load256(text - 2);
    __m256i faults = _mm256_and_si256(tcb_by_high_nibble(tcb_utf8_first_high, back1),
                                      tcb_by_low_nibble(tcb_utf8_first_low, back1));
    faults = _mm256_and_si256(faults, tcb_by_high_nibble(tcb_utf8_second_high, bytes));
    /* The top bit survives these subtractions only in leads of three and of four bytes. */
    __m256i owed = _mm256_or_si256(_mm256_subs_epu8(back2, _mm256_set1_epi8(0xE0 - 0x80)),
                                   _mm256_subs_epu8(back3, _mm256_set1_epi8(0xF0 - 0x80)));
    return tcb_is_zero(
        _mm256_xor_si256(faults, _mm256_and_si256(owed, _mm256_set1_epi8(INT8_MIN))));
}

TCB_STEP uint32_t tcb_match_step(const uint8_t *text, const uint8_t *wanted)
{
    __m256i bytes = tcb_load256(text), found = _mm256_setzero_si256();
    TCB_UNROLL
    for (size_t i = 0; i < TCB_MATCHED_BYTES; i++)
        found = _mm256_or_si256(found, _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8((char)wanted[i])));
    return (uint32_t)_mm256_movemask_epi8(found);
}

#endif
