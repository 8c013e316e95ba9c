/* stored_indexes FILE [TABLE]: finds every row through each index that a table stores, and prints
 * the index's columns. With TABLE, the file is a pack. */
#include <stdio.h>
#include <stdlib.h>
#include <tcbmap.h>

static tcb_error error;

static tcb_status must(tcb_status status)
{
    if (status >= 0)
        return status;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* A row with an absent part has no key, and is in no index. */
static bool finds_row(const tcb_index *index, const tcb_index_info *info, size_t row)
{
    tcb_key key[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < info->column_count; i++) {
        key[i].as = tcb_element_ctype(tcb_column_type(info->columns[i]).element);
        if (must(tcb_get(info->columns[i], key[i].as, row, &key[i].value, &error)) == TCB_ABSENT)
            return true;
    }
    tcb_matches matches;
    must(tcb_index_find(index, key, info->column_count, &matches, &error));
    uint32_t found = UINT32_MAX;
    for (size_t i = 0; i < matches.count && found != row; i++)
        must(tcb_matches_read(&matches, i, 1, &found, &error));
    return found == row;
}

int main(int count, char **arguments)
{
    tcb_table *table;
    if (count > 2) {
        tcb_catalog *pack;
        must(tcb_catalog_open(arguments[1], NULL, &pack, &error));
        must(tcb_catalog_open_table(pack, arguments[2], NULL, &table, &error));
        tcb_catalog_close(pack);
    } else {
        must(tcb_open(arguments[count - 1], NULL, &table, &error));
    }
    bool right = true;
    const tcb_index *index;
    for (size_t n = 0; must(tcb_stored_index(table, n, &index, &error)) == TCB_OK; n++) {
        tcb_index_info info = tcb_index_describe(index);
        right &= info.stored;
        for (size_t row = 0; row < tcb_row_count(table); row++)
            right &= finds_row(index, &info, row);
        for (size_t i = 0; i < info.column_count; i++)
            printf("%s%c", tcb_column_name(info.columns[i]),
                   i + 1 < info.column_count ? ',' : '\n');
    }
    tcb_close(table);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
