/* UTF-8, checksums and bitmaps. */
#include "base/hash.h"
#include "kernels/cases.h"

/* The Unicode Standard's table of well-formed byte sequences. */
static const struct {
    uint8_t size, first_low, first_high, second_low, second_high;
} forms[] = {
    {1, 0x00, 0x7F, 0, 0},       {2, 0xC2, 0xDF, 0x80, 0xBF}, {3, 0xE0, 0xE0, 0xA0, 0xBF},
    {3, 0xE1, 0xEC, 0x80, 0xBF}, {3, 0xED, 0xED, 0x80, 0x9F}, {3, 0xEE, 0xEF, 0x80, 0xBF},
    {4, 0xF0, 0xF0, 0x90, 0xBF}, {4, 0xF1, 0xF3, 0x80, 0xBF}, {4, 0xF4, 0xF4, 0x80, 0x8F},
};

static uint8_t lowest_byte(size_t form, size_t index)
{
    return index == 0 ? forms[form].first_low : index == 1 ? forms[form].second_low : 0x80;
}

static uint8_t highest_byte(size_t form, size_t index)
{
    return index == 0 ? forms[form].first_high : index == 1 ? forms[form].second_high : 0xBF;
}

static bool model_utf8(const uint8_t *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        size_t form = 0;
        while (form + 1 < TCB_COUNT_OF(forms) && text[at] > forms[form].first_high)
            form++;
        for (size_t i = 0; i < forms[form].size; i++, at++)
            if (at == size || text[at] < lowest_byte(form, i) || text[at] > highest_byte(form, i))
                return false;
    }
    return true;
}

/* Every two bytes, with up to two continuations after them, anywhere in ASCII text. */
void check_utf8_sequences(const tcb_kernel_table *kernels)
{
    for (unsigned pair = 0; pair < 0x10000; pair++)
        for (size_t length = 2; length <= 4; length++) {
            const uint8_t sequence[] = {(uint8_t)(pair >> 8), (uint8_t)pair, 0x80, 0xBF};
            size_t size = length + any_below(110);
            uint8_t *text = memset(guarded(INPUT, size), 'a', size);
            memcpy(text + any_below(size - length + 1), sequence, length);
            expect(kernels->is_utf8(text, size) == model_utf8(sequence, length));
        }
}

/* Well-formed text, cut anywhere, and then with one byte changed. */
void check_utf8_texts(const tcb_kernel_table *kernels)
{
    for (int round = 0; round < 10000; round++) {
        size_t size = any_below(round % 2 ? 40 : 200), one_in = 1 + any_below(2) * any_below(60);
        uint8_t *text = guarded(INPUT, size);
        for (size_t at = 0; at < size;) {
            size_t form = any_below(one_in) ? 0 : any_below(TCB_COUNT_OF(forms));
            for (size_t i = 0; i < forms[form].size && at < size; i++)
                text[at++] = (uint8_t)(lowest_byte(form, i) + any_below(highest_byte(form, i) + 1U -
                                                                        lowest_byte(form, i)));
        }
        expect(kernels->is_utf8(text, size) == model_utf8(text, size));
        if (size > 0)
            text[any_below(size)] = (uint8_t)any_bits();
        expect(kernels->is_utf8(text, size) == model_utf8(text, size));
    }
}

void check_match_bytes(const tcb_kernel_table *kernels)
{
    for (size_t round = 0; round < 400; round++) {
        size_t blocks = round % 20;
        const uint8_t *text = guarded_noise(INPUT, 64 * blocks);
        const uint8_t *wanted = guarded_noise(SECOND_INPUT, TCB_MATCHED_BYTES);
        uint8_t *bits = guarded(OUTPUT, 8 * blocks);
        kernels->match_bytes(text, blocks, wanted, bits);
        for (size_t i = 0; i < 64 * blocks; i++)
            expect((bits[i / 8] >> i % 8 & 1) == !!memchr(wanted, text[i], TCB_MATCHED_BYTES));
    }
}

void check_checksum(const tcb_kernel_table *kernels)
{
    expect(kernels->checksum(guarded(INPUT, 0), 0) == UINT64_C(0x2D06800538D394C2));
    for (size_t size = 1; size < 4200; size++) {
        const uint8_t *bytes = guarded_noise(INPUT, size);
        expect(kernels->checksum(bytes, size) == tcb_hash(bytes, size, 0));
        expect(kernels->checksum_before(bytes, size, bytes + size) == tcb_hash(bytes, size, 0));
    }
}

static void expect_scans(const tcb_kernel_table *kernels, const uint8_t *bits, size_t count,
                         bool wanted)
{
    uint32_t first = (uint32_t)any_below(INT32_MAX);
    uint32_t *list = guarded(OUTPUT, count * sizeof *list);
    size_t listed = kernels->list_bits(bits, count, wanted, first, list), found = 0;
    for (size_t i = 0; i < count; i++)
        if (bit_of(bits, i) == wanted) {
            expect(list[found] == first + i);
            found++;
        }
    expect(listed == found);
    expect(kernels->find_bit(bits, count, wanted) == (found ? list[0] - first : count));
    expect(kernels->count_bits(bits, count) == (wanted ? found : count - found));
}

void check_bitmap_scans(const tcb_kernel_table *kernels)
{
    for (size_t round = 0; round < 2000; round++) {
        size_t count = round < 1100 ? round : any_count() * 9 + any_below(9);
        const uint8_t *bits = guarded_bitmap(INPUT, count);
        expect_scans(kernels, bits, count, true);
        expect_scans(kernels, bits, count, false);
    }
    /* The most that any partial count can be asked to hold. */
    enum { SIZE = 1 << 20 };
    expect(kernels->count_bits(memset(guarded(INPUT, SIZE), 0xFF, SIZE), (size_t)SIZE * 8) ==
           (size_t)SIZE * 8);
}

void check_combine_bits(const tcb_kernel_table *kernels)
{
    for (size_t size = 0; size < 200; size++)
        for (tcb_bit_op op = TCB_AND; op <= TCB_AND_NOT; op++) {
            const uint8_t *a = guarded_noise(INPUT, size), *b = guarded_noise(SECOND_INPUT, size);
            uint8_t *into = guarded_copy(OUTPUT, a, size);
            kernels->combine_bits(into, b, size, op);
            for (size_t i = 0; i < size; i++) {
                const int models[] = {
                    [TCB_AND] = a[i] & b[i], [TCB_OR] = a[i] | b[i], [TCB_AND_NOT] = a[i] & ~b[i]};
                expect(into[i] == models[op]);
            }
        }
}
