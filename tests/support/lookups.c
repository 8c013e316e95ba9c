/* The path by keys. */
#include "base/arith.h"
#include "base/error.h"
#include "support/digests.h"

enum { SAMPLED_ROWS = 6, LISTED_MATCHES = 24 };

typedef struct key_search {
    test_digester *digester;
    const tcb_index *index;
    tcb_index_info info;
    size_t length; /* of the columns */
    tcb_key key[TCB_MAX_KEY_COLUMNS];
    tcb_matches matches;
} key_search;

/* `status` is that of the lookup. */
static tcb_status digest_matches(key_search *search, tcb_status status)
{
    TCB_TRY(status);
    const tcb_matches *matches = &search->matches;
    uint32_t rows[LISTED_MATCHES];
    size_t count = TCB_MIN(matches->count, LISTED_MATCHES);
    test_digest_number(search->digester, matches->count);
    if (status == TCB_ABSENT)
        return TCB_OK;
    TCB_TRY(
        tcb_matches_read(matches, matches->count - count, count, rows, &search->digester->error));
    bool within = count && matches->count <= search->length && matches->row < search->length;
    for (size_t i = 0; i < count; i++) {
        within = within && rows[i] < search->length;
        test_digest_number(search->digester, rows[i]);
    }
    if (!within)
        search->digester->breach = "a match is not a row of the table";
    return TCB_OK;
}

/* The batched form of the lookup that has just filled in the matches. */
static tcb_status look_up_batched(key_search *search, size_t parts,
                                  TCB_TYPEOF(tcb_index_find_many) * lookup)
{
    tcb_key_column keys[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < parts; i++)
        keys[i] = (tcb_key_column){search->key[i].as, &search->key[i].value};
    uint32_t row;
    TCB_TRY(lookup(search->index, keys, parts, 1, &row, NULL, &search->digester->error));
    if (search->digester->sound ? row != (uint32_t)search->matches.row
                                : row >= search->length && row != TCB_NO_ROW32)
        search->digester->breach = "a batch finds a wrong row";
    return TCB_OK;
}

static tcb_status look_around_key(key_search *search, size_t parts)
{
    const tcb_index *index = search->index;
    const tcb_key *key = search->key;
    tcb_matches *found = &search->matches;
    tcb_error *error = &search->digester->error;
    TCB_TRY(digest_matches(search, tcb_index_at_or_below(index, key, parts, found, error)));
    TCB_TRY(look_up_batched(search, parts, tcb_index_at_or_below_many));
    TCB_TRY(digest_matches(search, tcb_index_at_or_above(index, key, parts, found, error)));
    TCB_TRY(look_up_batched(search, parts, tcb_index_at_or_above_many));
    TCB_TRY(digest_matches(search, tcb_index_range(index, key, parts, NULL, 0, found, error)));
    TCB_TRY(digest_matches(search, tcb_index_find(index, key, parts, found, error)));
    return look_up_batched(search, parts, tcb_index_find_many);
}

static tcb_status look_up_row(key_search *search, size_t row)
{
    tcb_key *key = search->key;
    test_digester *digester = search->digester;
    for (size_t i = 0; i < search->info.column_count; i++) {
        key[i] = (tcb_key){.as = test_own_ctype(search->info.columns[i])};
        tcb_status status =
            tcb_get(search->info.columns[i], key[i].as, row, &key[i].value, &digester->error);
        if (status != TCB_OK)
            return status;
    }
    TCB_TRY(look_around_key(search, search->info.column_count));
    size_t first = search->matches.row;
    if (search->info.column_count == 1)
        TCB_TRY(tcb_find(search->info.columns[0], *key, &first, &digester->error));
    if (digester->sound ? first > row || first != search->matches.row
                        : first >= search->length && first != TCB_NO_ROW)
        digester->breach = "a row's key finds a wrong row";

    /* A neighbouring key, which the table may lack. */
    if (key->as == TCB_AS_STRING)
        key->value.string.size -= key->value.string.size > 0;
    else
        key->value.uuid.bytes[0] ^= 1;
    return look_around_key(search, 1);
}

static tcb_status search_index(test_digester *digester, const tcb_index *index)
{
    key_search search = {.digester = digester, .index = index, .info = tcb_index_describe(index)};
    TCB_TRY(tcb_column_length(search.info.columns[0], &search.length, &digester->error));
    size_t samples = TCB_MIN(search.length, SAMPLED_ROWS);
    for (size_t i = 1; i <= samples; i++)
        TCB_TRY(look_up_row(&search, search.length * i / samples - 1));
    tcb_status unique = tcb_index_check_unique(index, NULL, &digester->error);
    test_digest_number(digester, unique == TCB_OK);
    return unique == TCB_ERR_DUPLICATE ? TCB_OK : unique;
}

tcb_status test_look_up_keys(test_digester *digester, const tcb_column *column)
{
    const tcb_index *index;
    if (tcb_column_type(column).array)
        return TCB_OK;
    const tcb_constraint *constraints;
    size_t count;
    TCB_TRY(
        tcb_table_constraints(tcb_column_table(column), &constraints, &count, &digester->error));
    TCB_TRY(tcb_index_on(&column, 1, &index, &digester->error));
    TCB_TRY(search_index(digester, index));
    for (size_t number = 0;; number++) {
        tcb_status status =
            tcb_stored_index(tcb_column_table(column), number, &index, &digester->error);
        if (status != TCB_OK)
            return status == TCB_END ? TCB_OK : status;
        tcb_index_info info = tcb_index_describe(index);
        if (info.column_count > 1 && info.columns[0] == column)
            TCB_TRY(search_index(digester, index));
    }
}
