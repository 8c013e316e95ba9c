/* A fraction has one shortest plain spelling, and nearly all are written so. Only the others go
 * into a hash table, in one pass over the column; a second pass looks up the rest. */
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
    uint32_t style; /* equal fractions of one style are spelt alike; 0 for the shortest spelling */
} fraction;

typedef enum pass { FIND_TWO_STYLES, ADD_UNUSUAL, LOOK_UP_SHORTEST, QUOTE_SPELLINGS } pass;

typedef struct comparison {
    decimal_marks marks;
    pass pass;
    uint32_t first_style;
    bool has_style;

    /* When the table would pass its limit, the fractions are divided by hash and take turns. */
    fraction *slots;
    size_t count, capacity, most_slots;
    uint64_t partition, partitions;
    bool is_full;
    uint64_t exponents; /* a bit for each in the table, modulo 64 */

    fraction twice; /* one that has two spellings */
    excerpt spellings[2];
    excerpt padded; /* the first with a zero at its end */
} comparison;

static uint32_t style_of_exponent(tcb_string text, const scanned_number *number)
{
    size_t digits = 0;
    while (is_digit(text.data[text.size - 1 - digits]))
        digits++;
    char before = text.data[text.size - 1 - digits];
    bool has_sign = before == '+' || before == '-';
    bool is_capital = text.data[text.size - 1 - digits - has_sign] == 'E';
    bool has_zero_first = number->whole.size && number->whole.data[0] == '0';
    return (uint32_t)(smaller(digits, 31) << 8 | smaller(number->whole.size, 31) << 3) |
           (uint32_t)has_sign << 2 | (uint32_t)is_capital << 1 | has_zero_first;
}

/* False for a whole number, whose spellings all mean the same, and for any other item. */
static bool read_fraction(const comparison *state, item head, const uint8_t *extra, fraction *found)
{
    size_t places;
    uint32_t form = 0;
    if (head.kind == ITEM_DECIMAL) {
        places = decimal_places(extra);
        *found = (fraction){head.number, -(int32_t)places, 0};
    } else {
        tcb_string text = {(const char *)extra, (size_t)head.number};
        char ungrouped[UNGROUPED_SIZE];
        scanned_number number;
        if (head.kind != ITEM_TEXT || !scan_number_with(text, state->marks, ungrouped, &number))
            return false;
        /* A double holds 17 digits, so a mantissa of 19 ends in a zero. */
        bool is_long = number.mantissa > INT64_MAX;
        int64_t digits = (int64_t)(is_long ? number.mantissa / 10 : number.mantissa);
        *found = (fraction){number.sign == '-' ? -digits : digits,
                            (int32_t)(number.exponent + is_long), 0};
        places = number.fraction.size;
        form = number.has_exponent ? style_of_exponent(text, &number) : number.whole.size == 0;
    }
    for (; found->digits && found->digits % 10 == 0; found->digits /= 10)
        found->exponent++;
    if (form || found->exponent != -(int64_t)places)
        found->style = form << 16 | (uint32_t)smaller(places, UINT16_MAX);
    return found->digits && found->exponent < 0;
}

static bool is_same_number(const fraction *a, const fraction *b)
{
    return a->digits == b->digits && a->exponent == b->exponent;
}

/* NULL if the fraction belongs to another partition. */
static fraction *slot_for(const comparison *state, const fraction *number)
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

static bool grow_table(comparison *state)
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

static uint64_t exponent_bit(const fraction *number)
{
    return UINT64_C(1) << ((uint32_t)number->exponent % 64);
}

/* Each of these returns whether the pass goes on. */
static bool check_table(comparison *state, const fraction *number)
{
    bool adds = state->pass == ADD_UNUSUAL;
    if (adds != (number->style != 0) || !(adds || state->exponents & exponent_bit(number)))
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
        state->exponents |= exponent_bit(number);
    }
    return true;
}

static excerpt quote_item(item head, const uint8_t *extra)
{
    char text[VALUE_TEXT_SIZE];
    return excerpt_of(head.kind == ITEM_TEXT
                          ? (tcb_string){(const char *)extra, (size_t)head.number}
                          : text_between(text, respell(text, head, extra)));
}

static bool is_first_style(comparison *state, const fraction *number)
{
    if (!state->has_style)
        state->first_style = number->style;
    state->has_style = true;
    return number->style == state->first_style;
}

static bool visit_fraction(comparison *state, const fraction *number, item head,
                           const uint8_t *extra)
{
    if (state->pass == FIND_TWO_STYLES)
        return is_first_style(state, number);
    if (state->pass != QUOTE_SPELLINGS) {
        if (number->style && head.kind == ITEM_DECIMAL && !state->padded.text[0])
            state->padded = quote_item(head, extra);
        return check_table(state, number);
    }
    if (!is_same_number(number, &state->twice))
        return true;
    bool is_first = is_first_style(state, number);
    state->spellings[!is_first] = quote_item(head, extra);
    return is_first;
}

static tcb_status visit_piece(void *context, const uint8_t *at, const uint8_t *end,
                              tcb_error *error)
{
    (void)error;
    while (at < end) {
        item head = take_item(&at);
        fraction number;
        if (read_fraction(context, head, at, &number) &&
            !visit_fraction(context, &number, head, at))
            return STOP;
        at += item_extra_size(head);
    }
    return TCB_OK;
}

typedef struct column_check {
    const staged_table *table;
    staged_column *column;
    comparison state;
} column_check;

static tcb_status run_pass(column_check *check, pass which, tcb_error *error)
{
    check->state.pass = which;
    check->state.has_style = false;
    return store_walk(&check->table->store, &check->column->pieces, visit_piece, &check->state,
                      error);
}

static tcb_status check_column(void *context, size_t index, uint32_t thread, tcb_error *error)
{
    (void)thread;
    column_check *check = (column_check *)context + index;
    comparison *state = &check->state;
    tcb_status status = run_pass(check, FIND_TWO_STYLES, error);
    if (status != STOP)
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
    uint64_t places = column->spellings & ~(SPELT_PADDED | SPELT_OTHERWISE);
    return column->origin == COLUMN_INFERRED && column->field.type.element == TCB_DOUBLE &&
           !column->field.type.array &&
           (column->spellings & SPELT_OTHERWISE ||
            (column->spellings & SPELT_PADDED && places & (places - 1)));
}

static void apply_check(const column_check *check)
{
    const comparison *state = &check->state;
    const import_options *options = check->table->options;
    if (state->twice.digits) {
        check->column->field.type.element = TCB_STRING;
        say(options,
            "note: column %s holds strings because %s and %s would become one number; if they are "
            "one, declare it as double with --type",
            column_label(check->column).text, state->spellings[0].text, state->spellings[1].text);
    } else if (state->padded.text[0]) {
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
    comparison start = {.marks = table->marks,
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
