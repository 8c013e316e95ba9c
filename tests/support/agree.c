#include "support/agree.h"

#include <stdio.h>

#include "base/arith.h"
#include "support/plain.h"

typedef enum phase { COLD, WARM, VIEWED } phase;

/* The trial of one column and its elements. */
typedef struct column_trial {
    size_t most;
    test_random *random;
    agree_verdict *verdict;
    phase phase;
    tcb_error error;
    tcb_status verified;
    bool comparable; /* a wrong directory or seek point, which verifying finds, changes answers */
    bool read_all;   /* without an error */
} column_trial;

static void find_fault(column_trial *trial, const tcb_column *column, const char *step,
                       const char *fault)
{
    agree_verdict *verdict = trial->verdict;
    if (!verdict->fault[0])
        (void)snprintf(verdict->fault, sizeof verdict->fault, "column %d as %s, %s: %s",
                       (int)tcb_column_tag(column), tcb_type_name(tcb_column_type(column)).text,
                       step, fault);
}

static bool is_shortage(tcb_status status)
{
    return status == TCB_ERR_LIMIT || status == TCB_ERR_MEMORY;
}

/* Judges the outcome of a call, and says whether it answered. */
static bool answered(column_trial *trial, const tcb_column *column, const char *step,
                     tcb_status status)
{
    if (status >= 0)
        return status == TCB_OK;
    const tcb_error *error = &trial->error;
    bool damage = status == TCB_ERR_CORRUPT || status == TCB_ERR_UNSUPPORTED;
    bool located = error->offset <= tcb_table_describe(tcb_column_table(column)).file_bytes;
    if (error->status != status || error->tag != tcb_column_tag(column) ||
        (damage ? !located || trial->verified == TCB_OK : !is_shortage(status)))
        find_fault(trial, column, step, error->message);
    if (trial->verdict->error.status == TCB_OK)
        trial->verdict->error = *error;
    trial->read_all = false;
    return false;
}

static bool judge(column_trial *trial, test_reading *reading, const char *step, tcb_status status)
{
    if (reading->breach && trial->comparable)
        find_fault(trial, reading->column, step, reading->breach);
    reading->breach = NULL;
    return answered(trial, reading->column, step, status);
}

static bool same_row(const test_reading *a, const test_reading *b, size_t i)
{
    if (tcb_bit(a->presence, i) != tcb_bit(b->presence, i))
        return false;
    if (a->arrays)
        return !memcmp(a->values + i * a->size, b->values + i * a->size, a->size);
    tcb_value first = test_reading_value(a, i), second = test_reading_value(b, i);
    return plain_same(a->as, &first, &second);
}

static void compare_readings(column_trial *trial, const test_reading *a, const test_reading *b,
                             test_access_path path)
{
    for (size_t i = 0; trial->comparable && i < a->rows.count; i++) {
        if (same_row(a, b, i))
            continue;
        char fault[80];
        (void)snprintf(fault, sizeof fault, "row %lu differs from the first reading, in C type %d",
                       (unsigned long)(a->rows.first + i), (int)a->as);
        find_fault(trial, a->column, test_path_name(path), fault);
        return;
    }
}

/* The first path that answers fills `*agreed`, unless that has been done. */
static void read_by_every_path(column_trial *trial, const tcb_column *column, tcb_ctype as,
                               tcb_range rows, test_reading *agreed)
{
    size_t first =
        trial->phase == VIEWED ? BY_VIEW : test_random_below(trial->random, READ_PATH_COUNT);
    for (size_t i = 0; i < READ_PATH_COUNT; i++) {
        test_access_path path = (test_access_path)((first + i) % READ_PATH_COUNT);
        if (trial->phase == VIEWED ? path != BY_VIEW && path != BY_CELL && path != BY_GATHER
                                   : path == BY_VIEW)
            continue;
        test_reading reading = test_reading_start(column, as, rows);
        bool filled = judge(trial, &reading, test_path_name(path),
                            test_read(&reading, path, trial->random, &trial->error));
        if (filled && !agreed->column) {
            *agreed = reading;
            continue;
        }
        if (filled)
            compare_readings(trial, agreed, &reading, path);
        test_reading_free(&reading);
    }
}

static void check_promotions(column_trial *trial, const test_reading *own)
{
    for (tcb_ctype as = TCB_AS_BOOL; !own->arrays && as <= TCB_AS_UUID; as++) {
        if (as == own->as || !tcb_reads_as(tcb_column_type(own->column).element, as))
            continue;
        test_reading promoted = {0};
        read_by_every_path(trial, own->column, as, own->rows, &promoted);
        if (promoted.column) {
            plain_check_promotion(&promoted, own);
            judge(trial, &promoted, "promotion", TCB_OK);
        }
        test_reading_free(&promoted);
    }
}

/* What is read of one handle: all of it, or its head and its tail. */
typedef struct item_sample {
    test_reading ends[2];
    bool whole;
} item_sample;

static void try_rows(column_trial *trial, const tcb_column *column, tcb_range rows,
                     test_reading *agreed)
{
    read_by_every_path(trial, column, test_own_ctype(column), rows, agreed);
    if (!agreed->column)
        return;
    check_promotions(trial, agreed);
    if (trial->phase == VIEWED)
        return;
    judge(trial, agreed, "values", plain_check_values(agreed, &trial->error));
    judge(trial, agreed, "presence", plain_check_presence(agreed, trial->random, &trial->error));
    judge(trial, agreed, "a filter", plain_check_filter(agreed, trial->random, &trial->error));
}

static void try_handle(column_trial *trial, const tcb_column *column, item_sample *sample)
{
    size_t length;
    if (!answered(trial, column, "length", tcb_column_length(column, &length, &trial->error)))
        return;
    size_t count = TCB_MIN(length, trial->most);
    try_rows(trial, column, (tcb_range){length - count, count}, &sample->ends[1]);
    if (count < length) {
        try_rows(trial, column, (tcb_range){0, count}, &sample->ends[0]);
        trial->read_all = false;
    }
    sample->whole = count == length && sample->ends[1].column;
}

static void check_stats(column_trial *trial, item_sample *rows, item_sample *elements)
{
    test_reading *all_rows = &rows->ends[1], *all_elements = &elements->ends[1];
    if (!rows->whole || trial->phase == VIEWED)
        return;
    judge(trial, all_rows, "statistics", plain_check_stats(all_rows, NULL, &trial->error));
    if (elements->whole)
        judge(trial, all_elements, "statistics of the elements",
              plain_check_stats(all_elements, all_rows, &trial->error));
}

static void try_column(const tcb_column *column, size_t most, test_random *random,
                       agree_verdict *verdict)
{
    column_trial trial = {most, random, verdict, .verified = TCB_ERR_CORRUPT};
    bool bare = !tcb_table_describe(tcb_column_table(column)).checksummed;
    tcb_status verified = tcb_column_verify(column, &trial.error);
    trial.comparable = answered(&trial, column, "verifying", verified) || bare;
    trial.verified = verified;
    trial.read_all = true;

    item_sample rows = {0}, elements = {0};
    bool view_first = !test_random_below(random, READ_PATH_COUNT);
    for (int step = 0; step <= VIEWED; step++) {
        trial.phase = (phase)((step + (view_first ? VIEWED : COLD)) % (VIEWED + 1));
        if (trial.phase == WARM)
            answered(&trial, column, "warming", tcb_column_warm(column, &trial.error));
        /* Elements go first, since reading the last row would add all their seek points. */
        if (tcb_column_elements(column))
            try_handle(&trial, tcb_column_elements(column), &elements);
        try_handle(&trial, column, &rows);
        check_stats(&trial, &rows, &elements);
    }
    tcb_encodings encodings;
    answered(&trial, column, "encodings", tcb_column_encodings(column, &encodings, &trial.error));
    if (bare && trial.read_all && verified < 0 && !is_shortage(verified))
        find_fault(&trial, column, "verifying", "it finds damage that no read does");
    for (size_t end = 0; end < 2; end++) {
        test_reading_free(&rows.ends[end]);
        test_reading_free(&elements.ends[end]);
    }
}

bool agree_on_column(const tcb_column *column, size_t most, test_random *random,
                     agree_verdict *verdict)
{
    *verdict = (agree_verdict){0};
    try_column(column, most, random, verdict);
    return !verdict->fault[0];
}

bool agree_on_table(const tcb_table *table, size_t most, test_random *random,
                    agree_verdict *verdict)
{
    *verdict = (agree_verdict){0};
    for (size_t i = 0; i < tcb_column_count(table) && !verdict->fault[0]; i++)
        try_column(tcb_column_at(table, i), most, random, verdict);
    return !verdict->fault[0];
}
