#include "fuzz/tables.h"

#include <stdlib.h>

#include "support/agree.h"
#include "support/oracle.h"

/* Few inputs are read past a tile of 2,048 values, since that takes ten times as long. */
enum { USUAL_ITEMS = 400, MOST_ITEMS = 4500, MEMORY_LIMIT = 1 << 20 };

tcb_options fuzz_options(void)
{
    return (tcb_options){.accept_102 = true, .memory_limit = MEMORY_LIMIT};
}

/* The size is the seed, so that most mutations change the bytes and not how they are read. */
static test_digester digester_for(uint64_t size)
{
    return (test_digester){.most = size % 8 == 1 ? MOST_ITEMS : USUAL_ITEMS, .random = {size}};
}

static void demand_no_breach(const test_digester *digester)
{
    fuzz_error = digester->error;
    if (digester->breach)
        fuzz_report(__FILE__, __LINE__, digester->breach);
}

void demand_agreement(const tcb_table *table)
{
    test_digester digester = digester_for(tcb_table_describe(table).file_bytes);
    agree_verdict verdict;
    if (!agree_on_table(table, digester.most, &digester.random, &verdict))
        fuzz_report(__FILE__, __LINE__, verdict.fault);
    tcb_status status = tcb_verify(table, &fuzz_error);
    if (status != TCB_OK)
        demand_sound_error(status);
}

static void change_under_table(const uint8_t *data, size_t size, tcb_options options)
{
    test_digester digester = digester_for(size);
    uint8_t *bytes = memcpy(test_junk(size), data, size);
    tcb_table *table;
    demand_ok(tcb_open_memory(bytes, size, &options, &table, &fuzz_error));
    for (int round = 0; round < 8 && tcb_column_count(table); round++) {
        size_t column = test_random_below(&digester.random, tcb_column_count(table));
        unsigned path = (unsigned)test_random_below(&digester.random, PATH_COUNT);
        (void)test_digest_by(&digester, tcb_column_at(table, column), path);
        size_t from_end = test_random_below(&digester.random, size);
        bytes[size - 1 - test_random_below(&digester.random, from_end + 1)] =
            (uint8_t)test_random_next(&digester.random);
    }
    demand_no_breach(&digester);
    tcb_close(table);
    free(bytes);
}

void demand_sound_reading(const uint8_t *data, size_t size, tcb_options options)
{
    test_digester digester = digester_for(size);
    test_compare_with_oracle(&digester, data, size, &options, PATH_COUNT);
    demand_no_breach(&digester);

    tcb_table *table;
    tcb_status status = tcb_open_memory(data, size, &options, &table, &fuzz_error);
    if (status != TCB_OK) {
        demand_sound_error(status);
        return;
    }
    demand_agreement(table);
    tcb_close(table);
    change_under_table(data, size, options);
}
