#include "cli/row_choice.h"

#include <stdlib.h>

#include "base/arith.h"
#include "cli/columns.h"
#include "cli/where.h"

/* Enough to pay for testing a dictionary or asking an index, and few enough that the first rows
 * are printed at once. */
enum { FILTERED_ROWS = 1 << 20 };

typedef struct presence_test {
    int32_t tag;
    bool present;
} presence_test;

struct row_choice {
    const tcb_dataset *dataset;
    row_span span;
    size_t next_part;
    const tcb_table *part;
    tcb_range rest; /* of `part` */

    size_t test_count, condition_count;
    presence_test *tests;
    size_t *numbers; /* of each condition's column */
    const tcb_column **columns;
    tcb_condition *conditions;
    char **rooms;
    uint8_t chosen[FILTERED_ROWS / 8];
};

/* Reads one side of FIRST:END, which ends at `stop`. */
static bool parse_bound(const char *text, char stop, long long *bound)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end != text)
        *bound = number;
    return *end == stop;
}

static uint64_t row_of_bound(long long bound, uint64_t rows)
{
    if (bound < 0)
        bound += (long long)rows;
    return bound < 0 ? 0 : TCB_MIN((uint64_t)bound, rows);
}

static row_span parse_span(const char *text, uint64_t rows)
{
    long long first = 0;
    long long end = INT64_MAX;
    if (text && !(parse_bound(text, ':', &first) && parse_bound(strchr(text, ':') + 1, '\0', &end)))
        usage_error("--rows takes FIRST:END, such as 0:10 or -10:, not \"%s\"", text);
    if (first > end && (first < 0) == (end < 0))
        usage_error("--rows %s ends before it starts", text);
    row_span span = {row_of_bound(first, rows), row_of_bound(end, rows)};
    return (row_span){TCB_MIN(span.first, span.end), span.end};
}

static void add_tests(row_choice *choice, const table_source *source, word_list names, bool present)
{
    for (size_t i = 0; i < names.count; i++)
        choice->tests[choice->test_count++] =
            (presence_test){tcb_column_tag(require_column(source, names.words[i])), present};
}

static void add_conditions(row_choice *choice, const table_source *source, word_list texts)
{
    choice->condition_count = texts.count;
    choice->numbers = allocate(texts.count, sizeof *choice->numbers);
    choice->columns = allocate(texts.count, sizeof(const tcb_column *));
    choice->conditions = allocate(texts.count, sizeof *choice->conditions);
    choice->rooms = allocate(texts.count, sizeof *choice->rooms);
    for (size_t i = 0; i < texts.count; i++) {
        where_clause clause = parse_where(source, texts.words[i]);
        while (tcb_column_at(source->table, choice->numbers[i]) != clause.column)
            choice->numbers[i]++;
        choice->conditions[i] = clause.condition;
        choice->rooms[i] = clause.room;
    }
}

row_choice *choice_open(const table_source *source, const arguments *args)
{
    row_span span =
        parse_span(option_text(args, OPTION_ROWS), tcb_dataset_row_count(source->dataset));
    row_choice *choice = allocate(1, sizeof *choice);
    choice->dataset = source->dataset;
    choice->span = span;
    word_list present = args->options[OPTION_PRESENT], absent = args->options[OPTION_ABSENT];
    choice->tests = allocate(present.count + absent.count, sizeof *choice->tests);
    add_tests(choice, source, present, true);
    add_tests(choice, source, absent, false);
    add_conditions(choice, source, args->options[OPTION_WHERE]);
    return choice;
}

void choice_close(row_choice *choice)
{
    for (size_t i = 0; i < choice->condition_count; i++)
        free(choice->rooms[i]);
    free((void *)choice->rooms);
    free(choice->conditions);
    free((void *)choice->columns);
    free(choice->numbers);
    free(choice->tests);
    free(choice);
}

row_span choice_span(const row_choice *choice)
{
    return choice->span;
}

bool choice_has_conditions(const row_choice *choice)
{
    return choice->test_count || choice->condition_count;
}

tcb_range rows_of_part(const tcb_dataset *dataset, size_t part, row_span span)
{
    uint64_t start = tcb_dataset_first_row(dataset, part);
    uint64_t stop = tcb_dataset_first_row(dataset, part + 1);
    uint64_t first = TCB_MIN(TCB_MAX(span.first, start), stop);
    uint64_t end = TCB_MAX(TCB_MIN(span.end, stop), first);
    return (tcb_range){(size_t)(first - start), (size_t)(end - first)};
}

/* Moves to the next part that the span touches and whose bounds allow a match. */
static tcb_status next_part(row_choice *choice, tcb_error *error)
{
    const tcb_dataset *dataset = choice->dataset;
    while (choice->next_part < tcb_dataset_part_count(dataset)) {
        size_t part = choice->next_part++;
        if (tcb_dataset_first_row(dataset, part) > choice->span.end ||
            tcb_dataset_first_row(dataset, part + 1) < choice->span.first)
            continue;
        tcb_status status = tcb_dataset_may_match(
            dataset, part, choice->numbers, choice->conditions, choice->condition_count, error);
        if (status == TCB_ABSENT)
            continue;
        choice->part = tcb_dataset_part(dataset, part);
        choice->rest = rows_of_part(dataset, part, choice->span);
        for (size_t i = 0; i < choice->condition_count; i++)
            choice->columns[i] = tcb_column_at(choice->part, choice->numbers[i]);
        return status;
    }
    return TCB_END;
}

/* Rows that a test of presence rules out are skipped first, so a long run of them costs nothing. */
static tcb_status filter_batch(row_choice *choice, row_batch *batch, tcb_error *error)
{
    const presence_test *tests = choice->tests, *tests_end = tests + choice->test_count;
    size_t first = choice->rest.first, end = first + choice->rest.count;
    tcb_status status = TCB_OK;
    for (const presence_test *test = tests; test < tests_end && status >= 0; test++)
        status = (test->present ? tcb_next_present : tcb_next_absent)(
            tcb_column_by_tag(choice->part, test->tag), first, &first, error);
    first = smaller(first, end);
    size_t count = smaller(end - first, FILTERED_ROWS - first % 8);
    if (status >= 0)
        status = tcb_filter_all(choice->columns, choice->conditions, choice->condition_count, first,
                                count, choice->chosen, error);
    for (const presence_test *test = tests; test < tests_end && status >= 0; test++)
        status = tcb_combine_presence(tcb_column_by_tag(choice->part, test->tag),
                                      test->present ? TCB_AND : TCB_AND_NOT, first, count,
                                      choice->chosen, error);
    *batch = (row_batch){choice->part, {first, count}, choice->chosen};
    choice->rest = (tcb_range){first + count, end - first - count};
    return status;
}

tcb_status choice_next(row_choice *choice, row_batch *batch, tcb_error *error)
{
    tcb_status status = choice->rest.count ? TCB_OK : next_part(choice, error);
    if (status != TCB_OK)
        return status;
    if (choice_has_conditions(choice))
        return filter_batch(choice, batch, error);
    *batch = (row_batch){choice->part, choice->rest, NULL};
    choice->rest.count = 0;
    return TCB_OK;
}
