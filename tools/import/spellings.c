/* Programs write all numbers of one magnitude in one form, so a first pass over a column finds the
 * magnitudes that have several. A fraction has one shortest plain spelling. A second pass puts the
 * others of those magnitudes in a hash table, and a third looks up the shortest. */
#include "import/spellings.h"

#include <stdlib.h>
#include <tcbmap/threads.h>

#include "base/hash.h"
#include "text/value_text.h"

/* A visitor returns this to end a pass early. */
#define STOP TCB_ABSENT

/* digits * 10^exponent, where the exponent is negative and the digits do not end in 0. */
typedef struct fraction {
    int64_t digits; /* 0 in a free slot */
    int32_t exponent;
    uint32_t style; /* its item's, or 0 for the shortest plain spelling */
} fraction;

/* The forms of the fractions whose first digit has one place. */
typedef struct magnitude {
    uint64_t spellings; /* SPELT_ bits */
    uint32_t form; /* of the last: how its exponent is written, and the digits before its mark */
    bool is_mixed;
} magnitude;

enum { MAGNITUDES = 512 }; /* more than a double has below 2^53 */

typedef enum pass { FIND_MIXED_FORMS, ADD_UNUSUAL, LOOK_UP_SHORTEST, QUOTE_SPELLINGS } pass;

typedef struct spelling_check {
    decimal_marks marks;
    pass pass;
    magnitude *magnitudes;
    bool has_mixed_forms;

    /* When the table would pass its limit, the fractions are divided by hash and take turns. */
    fraction *slots;
    size_t count, capacity, most_slots;
    uint64_t partition, partitions;
    bool is_full;

    fraction twice; /* one that has two spellings; while they are quoted, the first */
    excerpt spellings[2];
    excerpt padded; /* the first plain one with a zero at its end */
} spelling_check;

/* Zeros at the end only fill fractions up to one length, unless there are several lengths. */
static bool is_padded_unevenly(uint64_t spellings)
{
    uint64_t places = spellings & ~(SPELT_PADDED | SPELT_OTHERWISE);
    return spellings & SPELT_PADDED && places & (places - 1);
}

static bool is_same_number(const fraction *a, const fraction *b)
{
    return a->digits == b->digits && a->exponent == b->exponent;
}

/* NULL if the fraction belongs to another partition. */
static fraction *slot_for(const spelling_check *state, const fraction *number)
{
    uint64_t hash = tcb_hash(&number->digits, sizeof number->digits, (uint32_t)number->exponent);
    if ((hash >> 32 & (state->partitions - 1)) != state->partition)
        return NULL;
    for (;; hash++) {
        fraction *slot = &state->slots[hash & (state->capacity - 1)];
        if (!slot->digits || is_same_number(slot, number))
            return slot;
    }
}

static bool grow_table(spelling_check *state)
{
    fraction *old = state->slots;
    size_t old_capacity = state->capacity;
    state->is_full = old_capacity && 2 * old_capacity > state->most_slots;
    if (state->is_full)
        return false;
    state->capacity = old_capacity ? 2 * old_capacity : 1024;
    state->slots = allocate(state->capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].digits)
            *slot_for(state, &old[i]) = old[i];
    free(old);
    return true;
}

/* This and the visit_ functions return whether the pass goes on. */
static bool check_table(spelling_check *state, const fraction *number)
{
    bool adds = state->pass == ADD_UNUSUAL;
    if (adds != (number->style != 0))
        return true;
    if (adds && 2 * state->count >= state->capacity && !grow_table(state))
        return false;
    fraction *slot = slot_for(state, number);
    if (slot && slot->digits && slot->style != number->style) {
        state->twice = *number;
        return false;
    }
    if (slot && !slot->digits && adds) {
        *slot = *number;
        state->count++;
    }
    return true;
}

/* `text` is the spelling, or empty if the item has it. */
static excerpt quote_number(item head, tcb_string text)
{
    char spelt[VALUE_TEXT_SIZE];
    return excerpt_of(text.size ? text : text_between(spelt, respell(spelt, head, NULL)));
}

static void add_form(spelling_check *state, magnitude *forms, uint32_t style, int units,
                     bool is_padded)
{
    uint32_t form = (style & UINT16_MAX & ~(uint32_t)NUMBER_PLACES) | (uint32_t)units << 16;
    forms->is_mixed |= forms->spellings && form != forms->form;
    forms->spellings |= spelling_bits(style & NUMBER_PLACES, is_padded);
    forms->is_mixed |= is_padded_unevenly(forms->spellings);
    forms->form = form;
    state->has_mixed_forms |= forms->is_mixed;
}

static int count_decimal_digits(uint64_t number)
{
    int count = 1;
    for (; number >= 10000; number /= 10000)
        count += 4;
    return count + (number >= 10) + (number >= 100) + (number >= 1000);
}

/* The number is head.number * 10^exponent. A whole one means the same however it is spelt. */
static bool visit_number(spelling_check *state, item head, int exponent, tcb_string text)
{
    fraction number = {head.number, exponent, head.style};
    for (; number.digits && number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    if (!number.digits || number.exponent >= 0)
        return true;
    bool is_padded = number.exponent != exponent;
    bool is_plain = !(head.style & (NUMBER_EXPONENT_DIGITS | NUMBER_NO_UNITS));
    if (is_plain && !is_padded)
        number.style = 0;
    int digits = count_decimal_digits((uint64_t)llabs(head.number));
    magnitude *forms = &state->magnitudes[(unsigned)(digits + exponent) % MAGNITUDES];
    if (state->pass == FIND_MIXED_FORMS) {
        if (is_plain && is_padded && !state->padded.text[0])
            state->padded = quote_number(head, text);
        add_form(state, forms, head.style, digits - (int)(head.style & NUMBER_PLACES), is_padded);
        return true;
    }
    if (state->pass != QUOTE_SPELLINGS)
        return !forms->is_mixed || check_table(state, &number);
    bool is_first = !state->spellings[0].text[0];
    if (!is_same_number(&number, &state->twice) ||
        (!is_first && number.style == state->twice.style))
        return true;
    state->twice = number;
    state->spellings[!is_first] = quote_number(head, text);
    return is_first;
}

static bool visit_text(spelling_check *state, tcb_string text)
{
    char ungrouped[UNGROUPED_SIZE];
    scanned_number number;
    if (!scan_number_with(text, state->marks, ungrouped, &number))
        return true;
    /* A double holds 17 digits, so a mantissa of 19 ends in two zeros. */
    bool is_long = number.mantissa > INT64_MAX;
    int64_t digits = (int64_t)(is_long ? number.mantissa / 10 : number.mantissa);
    item head = {ITEM_NUMBER, 0, number.sign == '-' ? -digits : digits};
    style_of_number(&number, &head.style);
    return !digits || visit_number(state, head, (int)number.exponent + is_long, text);
}

static bool visit_item(spelling_check *state, item head, const uint8_t *extra)
{
    const tcb_string no_text = {"", 0};
    if (head.kind == ITEM_TEXT)
        return visit_text(state, (tcb_string){(const char *)extra, (size_t)head.number});
    if (head.kind != ITEM_VECTOR)
        return head.kind != ITEM_NUMBER ||
               visit_number(state, head, exponent_in(head.style), no_text);
    item_vector vector = open_vector(head, extra);
    for (size_t i = 0; i < vector.count; i++) {
        head = vector_item(&vector, i);
        if (!visit_number(state, head, exponent_in(head.style), no_text))
            return false;
    }
    return true;
}

static tcb_status visit_piece(void *context, const uint8_t *at, const uint8_t *end,
                              tcb_error *error)
{
    (void)error;
    while (at < end) {
        item head = take_item(&at);
        if (!visit_item(context, head, at))
            return STOP;
        at += item_extra_size(head);
    }
    return TCB_OK;
}

typedef struct column_check {
    const staged_table *table;
    staged_column *column;
    spelling_check state;
} column_check;

static tcb_status run_pass(column_check *check, pass which, tcb_error *error)
{
    check->state.pass = which;
    return store_walk(&check->table->store, &check->column->pieces, visit_piece, &check->state,
                      error);
}

static tcb_status check_column(void *context, size_t index, uint32_t thread, tcb_error *error)
{
    (void)thread;
    column_check *check = (column_check *)context + index;
    spelling_check *state = &check->state;
    magnitude magnitudes[MAGNITUDES] = {0};
    state->magnitudes = magnitudes;
    tcb_status status = run_pass(check, FIND_MIXED_FORMS, error);
    if (status != TCB_OK || !state->has_mixed_forms)
        return status;
    for (state->partitions = 1; state->partition < state->partitions;) {
        status = run_pass(check, ADD_UNUSUAL, error);
        if (status == TCB_OK && state->count)
            status = run_pass(check, LOOK_UP_SHORTEST, error);
        free(state->slots);
        state->slots = NULL;
        state->count = state->capacity = 0;
        if (status < 0 || state->twice.digits)
            return status < 0 ? status : run_pass(check, QUOTE_SPELLINGS, error);
        state->partition = state->is_full ? 0 : state->partition + 1;
        state->partitions *= state->is_full ? 4 : 1;
        state->is_full = false;
    }
    return TCB_OK;
}

static bool needs_check(const staged_column *column)
{
    return column->origin == COLUMN_INFERRED && column->field.type.element == TCB_DOUBLE &&
           !column->field.type.array &&
           (column->spellings & SPELT_OTHERWISE || is_padded_unevenly(column->spellings));
}

static void apply_check(const column_check *check)
{
    const spelling_check *state = &check->state;
    const import_options *options = check->table->options;
    if (state->twice.digits) {
        check->column->field.type.element = TCB_STRING;
        say(options,
            "note: column %s holds strings because %s and %s would become one number; if they are "
            "one, declare it as double with --type",
            column_label(check->column).text, state->spellings[0].text, state->spellings[1].text);
    } else if (state->padded.text[0] && is_padded_unevenly(check->column->spellings)) {
        say(options,
            "note: column %s holds numbers, so %s loses its last zero; if these are versions or "
            "codes, declare it as string with --type",
            column_label(check->column).text, state->padded.text);
    }
}

bool compare_spellings(staged_table *table)
{
    const import_options *options = table->options;
    size_t count = 0;
    for (size_t i = 0; i < table->column_count; i++)
        count += needs_check(table->columns[i]);
    /* Half of the limit is free of items, and a table that doubles takes half as much again. */
    uint64_t threads = TCB_MAX(TCB_MIN(tcb_thread_count(options->threads), count), 1);
    uint64_t room = options->memory_limit ? options->memory_limit / 3 / threads : UINT64_MAX;
    spelling_check start = {.marks = table->marks,
                            .most_slots = (size_t)TCB_MIN(room, SIZE_MAX) / sizeof(fraction)};
    column_check *checks = allocate(count, sizeof *checks);
    for (size_t i = 0, added = 0; i < table->column_count; i++)
        if (needs_check(table->columns[i]))
            checks[added++] = (column_check){table, table->columns[i], start};

    tcb_error error;
    bool is_large = table->rows > 1 << 14;
    tcb_status status =
        tcb_parallel_for(count, is_large ? options->threads : 1, check_column, checks, &error);
    for (size_t i = 0; i < count && status >= 0; i++)
        apply_check(&checks[i]);
    free(checks);
    return check_store(table, status, &error);
}
