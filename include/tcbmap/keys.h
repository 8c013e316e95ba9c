/* Finding rows by key: one scalar column or several, in any row order.
 *
 *     size_t row;
 *     if (tcb_find_int(tcb_column_by_name(table, "id"), 1042, &row, &error) == TCB_OK) ...
 *
 * The first lookup on some columns opens the index that the file stores for them. If there is
 * none it builds one, within the table's memory limit, and keeps it until the table is closed.
 * A numeric column that is sorted already needs only a search tree of 0.6 bytes a row.
 *
 * A row with an absent key, or an absent part of one, matches nothing. Strings compare by bytes
 * and then length, uuids as their text does, and false is below true. Floats compare by value, so
 * -0 equals +0; all NaNs are one key, above infinity. Several columns compare from left to right.
 */
#ifndef TCBMAP_KEYS_H
#define TCBMAP_KEYS_H

#include "types.h"

TCB_BEGIN_DECLS

/* A value to look for. Either integer type serves for enum, int and bigint, and either float type
 * for float and double; nothing is rounded, so a float column holds 0.1f and never 0.1. Any other
 * mismatch is TCB_ERR_TYPE. A logical type is given as it is read: ticks, a decimal's scaled value,
 * the bits of a uint64, or bytes as a string. */
typedef struct tcb_key {
    tcb_ctype as;
    tcb_value value;
} tcb_key;

#define TCB_KEY_MAKER(suffix, type, ctype, member)                                                 \
    TCB_API_INLINE tcb_key tcb_key_##suffix(type value)                                            \
    {                                                                                              \
        tcb_key key;                                                                               \
        key.as = ctype;                                                                            \
        key.value.member = value;                                                                  \
        return key;                                                                                \
    }
TCB_KEY_MAKER(bool, bool, TCB_AS_BOOL, boolean)
TCB_KEY_MAKER(int, int64_t, TCB_AS_I64, i64)
TCB_KEY_MAKER(real, double, TCB_AS_F64, f64)
TCB_KEY_MAKER(string, tcb_string, TCB_AS_STRING, string)
TCB_KEY_MAKER(uuid, tcb_uuid, TCB_AS_UUID, uuid)
#undef TCB_KEY_MAKER

/* The first row that holds `key`, or TCB_ABSENT with `*row` set to TCB_NO_ROW, which every read
 * refuses. A NULL `column` is TCB_ERR_NOT_FOUND. The string is terminated. */
#define TCB_NO_ROW SIZE_MAX
TCB_API TCB_MUST_CHECK tcb_status tcb_find_int(const tcb_column *column, int64_t key, size_t *row,
                                               tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_find_string(const tcb_column *column, const char *key,
                                                  size_t *row, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_find(const tcb_column *column, tcb_key key, size_t *row,
                                           tcb_error *error);

/* An index belongs to its table, so there is nothing to close. */
typedef struct tcb_index tcb_index;

/* The index on 1 to TCB_MAX_KEY_COLUMNS columns of one table, in this order. */
TCB_API TCB_MUST_CHECK tcb_status tcb_index_on(const tcb_column *const *columns, size_t count,
                                               const tcb_index **index, tcb_error *error);

/* Pays the one-time costs of an index and its columns now. After that no lookup allocates, takes
 * a lock or computes a checksum. */
TCB_API TCB_MUST_CHECK tcb_status tcb_index_warm(const tcb_index *index, tcb_error *error);

/* TCB_ERR_DUPLICATE if two rows have the same key. The message names the first two rows of the
 * least such key, and `clash`, which may be NULL, gets them too. */
TCB_API TCB_MUST_CHECK tcb_status tcb_index_check_unique(const tcb_index *index, size_t clash[2],
                                                         tcb_error *error);

/* The rows that a lookup found: in key order, and in row order where keys are equal. */
typedef struct tcb_matches {
    size_t count;
    size_t row;             /* the first of them, or TCB_NO_ROW */
    const tcb_index *index; /* private */
    size_t position;        /* private */
} tcb_matches;

/* Lists matches [first, first + count), ready for a gather or tcb_fill_rows(). */
TCB_API TCB_MUST_CHECK tcb_status tcb_matches_read(const tcb_matches *matches, size_t first,
                                                   size_t count, uint32_t *rows, tcb_error *error);

/* Each lookup gives TCB_OK, or TCB_ABSENT and a count of 0. A key is one value for each of the
 * index's first `parts` columns, and the columns after those take no part in comparing. */
TCB_API TCB_MUST_CHECK tcb_status tcb_index_find(const tcb_index *index, const tcb_key *key,
                                                 size_t parts, tcb_matches *matches,
                                                 tcb_error *error);

/* Keys from `low` to `high`, both included. A bound of 0 parts, which may be NULL, is open. */
TCB_API TCB_MUST_CHECK tcb_status tcb_index_range(const tcb_index *index, const tcb_key *low,
                                                  size_t low_parts, const tcb_key *high,
                                                  size_t high_parts, tcb_matches *matches,
                                                  tcb_error *error);

/* All rows of the nearest key on one side. With several parts it may differ in any of them; to
 * hold the first fixed, take the last or first match of a range such as (a) to (a, b). */
TCB_API TCB_MUST_CHECK tcb_status tcb_index_at_or_below(const tcb_index *index, const tcb_key *key,
                                                        size_t parts, tcb_matches *matches,
                                                        tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_index_at_or_above(const tcb_index *index, const tcb_key *key,
                                                        size_t parts, tcb_matches *matches,
                                                        tcb_error *error);

/* One part of many keys: an array of that C type. Types serve for one another as in a tcb_key. */
typedef struct tcb_key_column {
    tcb_ctype as;
    const void *values;
} tcb_key_column;

/* `count` lookups at once, several times as fast as one by one. `keys` has an entry for each of the
 * `parts`. rows[i] becomes the first row that key i finds, or TCB_NO_ROW32, which every gather and
 * fill refuses. `found` may be NULL; otherwise it gets a bit for each key, as a presence bitmap
 * does. The answer is TCB_OK if every key found a row, and otherwise TCB_ABSENT. */
#define TCB_NO_ROW32 UINT32_MAX
TCB_API TCB_MUST_CHECK tcb_status tcb_index_find_many(const tcb_index *index,
                                                      const tcb_key_column *keys, size_t parts,
                                                      size_t count, uint32_t *rows, uint8_t *found,
                                                      tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_index_at_or_below_many(const tcb_index *index,
                                                             const tcb_key_column *keys,
                                                             size_t parts, size_t count,
                                                             uint32_t *rows, uint8_t *found,
                                                             tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_index_at_or_above_many(const tcb_index *index,
                                                             const tcb_key_column *keys,
                                                             size_t parts, size_t count,
                                                             uint32_t *rows, uint8_t *found,
                                                             tcb_error *error);

typedef struct tcb_index_info {
    const tcb_column *const *columns;
    size_t column_count;
    size_t rows;     /* those that have a key */
    size_t distinct; /* keys */
    bool stored;
    uint64_t bytes; /* in the file if it is stored, and otherwise in memory */
    uint64_t reserved[4];
} tcb_index_info;

TCB_API tcb_index_info tcb_index_describe(const tcb_index *index);

/* The indexes that the file stores, numbered from 0; TCB_END after the last. */
TCB_API TCB_MUST_CHECK tcb_status tcb_stored_index(const tcb_table *table, size_t number,
                                                   const tcb_index **index, tcb_error *error);

TCB_END_DECLS

#endif
