/* How tcb_get_*() reads a cell within the caller's own code, since a call costs more than the few
 * loads that most cells take. Nothing here but tcb_get() is for programs to name.
 *
 * Programs are compiled against this layout, so its members keep their places. A later library may
 * leave the counts of rows at 0, which sends every cell to tcb_get().
 */
#ifndef TCBMAP_CELLS_H
#define TCBMAP_CELLS_H

#include <string.h>

#include "types.h"

TCB_BEGIN_DECLS

/* tcb_get_bool() and the others of <tcbmap/read.h>, with the C type as an argument. */
TCB_API TCB_MUST_CHECK tcb_status tcb_get(const tcb_column *column, tcb_ctype as, size_t row,
                                          void *value, tcb_error *error);

/* A value in two registers. */
typedef struct tcb_direct_cell {
    const void *bytes; /* of a string or a uuid; NULL, for any type, if the file is malformed */
    uint64_t number;   /* the bits of a number, or the size of a string */
} tcb_direct_cell;

/* Two words of a mapped file, one of which changes if the file is overwritten or cut short. */
typedef struct tcb_watched_word {
    const uint8_t *at;
    uint64_t expected;
} tcb_watched_word;
typedef struct tcb_watched_words {
    tcb_watched_word head, tail;
} tcb_watched_words;

struct tcb_direct;
typedef tcb_direct_cell tcb_cell_reader(const struct tcb_direct *direct, size_t row);

/* The start of every column. A count by C type is 0 but for the column's own type, and is published
 * once no check is left to make. So one comparison stands for state, type and range. */
typedef struct tcb_direct_cells {
    uint32_t plain_rows[TCB_AS_STRING + 1]; /* `packed_rows`, if no row can be absent */
    const uint8_t *fields;                  /* numbers, or one-byte codes of `entries` */
    uint64_t width;                         /* in bits */
    uint64_t mask;
    uint64_t base;
    const uint32_t *guard_state; /* 0 if no writer can start unnoticed, 1 if `watched` tells */

    uint32_t rows[TCB_AS_UUID + 1];
    uint32_t packed_rows; /* those that `fields` serves */
    const uint8_t *presence;
    tcb_cell_reader *read; /* for the other rows; NULL if they hold base + row * step */
    const struct tcb_direct *direct;
    uint64_t step;
    const tcb_string *entries;
    uint64_t entry_count;
    const tcb_watched_words *watched;
} tcb_direct_cells;

TCB_API_INLINE TCB_ALWAYS_INLINE bool tcb_unpack_cell(const tcb_direct_cells *cells, tcb_ctype as,
                                                      size_t row, tcb_direct_cell *cell)
{
    uint64_t word = 0;
    if (as == TCB_AS_STRING) {
        /* The counter is twice its code. The rotation puts an odd one, which is negative, out of
         * range. */
        word = cells->fields[row];
        word = word >> 1 | word << 63;
        if (!TCB_LIKELY(word < cells->entry_count))
            return false;
        cell->bytes = cells->entries[word].data;
        word = cells->entries[word].size;
    } else if (as == TCB_AS_F32) {
        memcpy(&word, cells->fields + row * sizeof(float), sizeof(float));
    } else if (as == TCB_AS_F64) {
        memcpy(&word, cells->fields + row * sizeof(double), sizeof(double));
    } else {
        uint64_t bit = row * cells->width;
        memcpy(&word, cells->fields + bit / 8, sizeof word);
        word = cells->base + (word >> bit % 8 & cells->mask);
    }
    cell->number = word;
    return true;
}

/* For a row whose checks have been made. `plain` says that it is among the `plain_rows`.
 * TCB_ERR_CORRUPT comes without a message. */
TCB_API_INLINE TCB_ALWAYS_INLINE tcb_status tcb_load_cell(const tcb_direct_cells *cells,
                                                          tcb_ctype as, size_t row, bool plain,
                                                          void *value)
{
    tcb_direct_cell cell = {"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 0}; /* empty, as a uuid too */
    tcb_status status = TCB_OK;
    if (!plain && !tcb_bit(cells->presence, row)) {
        status = TCB_ABSENT;
    } else if (plain || (as != TCB_AS_UUID && row < cells->packed_rows)) {
        if (!tcb_unpack_cell(cells, as, row, &cell))
            return TCB_ERR_CORRUPT;
    } else if (as <= TCB_AS_F64 && !cells->read) {
        cell.number = cells->base + row * cells->step;
    } else {
        cell = cells->read(cells->direct, row);
        if (!TCB_LIKELY(cell.bytes))
            return TCB_ERR_CORRUPT;
    }

    if (as == TCB_AS_STRING) {
        ((tcb_string *)value)->data = (const char *)cell.bytes;
        ((tcb_string *)value)->size = cell.number & SIZE_MAX;
    } else if (as == TCB_AS_I32 || as == TCB_AS_F32) {
        uint32_t low = (uint32_t)cell.number;
        memcpy(value, &low, sizeof low);
    } else if (as == TCB_AS_I64 || as == TCB_AS_F64) {
        memcpy(value, &cell.number, sizeof cell.number);
    } else if (as == TCB_AS_BOOL) {
        *(bool *)value = (uint32_t)cell.number != 0;
    } else {
        memcpy(value, cell.bytes, sizeof(tcb_uuid));
    }
    return status;
}

TCB_API_INLINE TCB_ALWAYS_INLINE bool tcb_words_match(const tcb_watched_words *words)
{
    uint64_t head, tail;
    memcpy(&head, words->head.at, sizeof head);
    memcpy(&tail, words->tail.at, sizeof tail);
    return !((head ^ words->head.expected) | (tail ^ words->tail.expected));
}

/* C and C++ share no standard atomics, so other compilers than GCC and Clang always make the call.
 * So do GCC's ThreadSanitizer, which knows no fences, and Clang's analyzer, which cannot see that
 * an atomic load from `none` gives 0. */
#if defined(__GNUC__) && !defined(__SANITIZE_THREAD__) && !defined(__clang_analyzer__)
#define TCB_SERVES(count, row) TCB_LIKELY((row) < __atomic_load_n(&(count), __ATOMIC_ACQUIRE))
#define TCB_AFTER_READS(state)                                                                     \
    (__atomic_thread_fence(__ATOMIC_ACQUIRE), __atomic_load_n(state, __ATOMIC_RELAXED))
#else
#define TCB_SERVES(count, row) ((void)&(count), false)
#define TCB_AFTER_READS(state) (*(state))
#endif

/* Whether the cell just read is surely from the file that was opened. */
TCB_API_INLINE TCB_ALWAYS_INLINE bool tcb_cell_is_current(const tcb_direct_cells *cells)
{
    uint32_t state = TCB_AFTER_READS(cells->guard_state);
    return TCB_LIKELY(state == 0) || TCB_LIKELY(state == 1 && tcb_words_match(cells->watched));
}

/* Reads a cell if that takes no check, promotion or message. Otherwise the status is negative. */
TCB_API_INLINE TCB_ALWAYS_INLINE tcb_status tcb_try_cell(const tcb_column *column, tcb_ctype as,
                                                         size_t row, void *value)
{
    /* Unlike a test for NULL, this choice is made once for a whole loop. */
    static const tcb_direct_cells none = {{0},  NULL, 0,    0, 0,    NULL, {0}, 0,
                                          NULL, NULL, NULL, 0, NULL, 0,    NULL};
    const tcb_direct_cells *cells = column ? (const tcb_direct_cells *)(const void *)column : &none;
    if (as != TCB_AS_UUID && TCB_SERVES(cells->plain_rows[as], row)) {
        if (tcb_load_cell(cells, as, row, true, value) == TCB_OK && tcb_cell_is_current(cells))
            return TCB_OK;
    } else if (TCB_SERVES(cells->rows[as], row)) {
        tcb_status status = tcb_load_cell(cells, as, row, false, value);
        if (status >= 0 && tcb_cell_is_current(cells))
            return status;
    }
    return TCB_ERR_RANGE;
}

/* tcb_get() for a value of `size` bytes. */
TCB_API_INLINE TCB_ALWAYS_INLINE tcb_status tcb_get_inline(const tcb_column *column, tcb_ctype as,
                                                           size_t row, void *value, size_t size,
                                                           tcb_error *error)
{
    tcb_status status = tcb_try_cell(column, as, row, value);
    tcb_value room;
    if (TCB_LIKELY(status >= 0))
        return status;
    /* The call gets room of its own, so that the caller's value can stay in a register. A failure
     * leaves that room as it was. */
    memset(&room, 0, sizeof room);
    status = tcb_get(column, as, row, &room, error);
    memcpy(value, &room, size);
    return status;
}

#undef TCB_SERVES
#undef TCB_AFTER_READS

TCB_END_DECLS

#endif
