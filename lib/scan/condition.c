#include "scan/condition.h"

#include "base/hash.h"
#include "base/order.h"
#include "scan/constant.h"

/* Past this many terms, testing each in turn is slower than a hash table. */
enum { FEW_TEXTS = 4, FEW_NUMBERS = 12 };

/* A zone is held against each of this many terms, and against only the hull of more. */
enum { MOST_TERMS_JUDGED = 256 };

static const tcb_term every_value = {.high = UINT64_MAX, .from = {"", 0}, .endless = true};

/* Each moves one end of a term to a constant, and returns false if no number is left. */
static bool start_term_at(tcb_term *term, const tcb_constant *constant, bool excluded)
{
    bool next = constant->side > 0 || (constant->side == 0 && excluded);
    term->low = constant->ordinal + next;
    term->from = constant->text;
    term->after_from = excluded;
    return term->low >= constant->ordinal;
}

static bool end_term_at(tcb_term *term, const tcb_constant *constant, bool excluded)
{
    bool previous = constant->side < 0 || (constant->side == 0 && excluded);
    term->high = constant->ordinal - previous;
    term->to = constant->text;
    term->before_to = excluded;
    term->endless = false;
    return term->high <= constant->ordinal;
}

/* Adds the values from `low` to `high`, unless there are none. Either end may be NULL. */
static void add_term(tcb_predicate *predicate, const tcb_constant *low, const tcb_constant *high,
                     bool excluded)
{
    tcb_term term = every_value;
    bool starts = !low || start_term_at(&term, low, excluded);
    bool ends = !high || end_term_at(&term, high, excluded);
    if (tcb_is_text(predicate->ctype) || (starts && ends && term.low <= term.high))
        predicate->terms[predicate->count++] = term;
}

/* The strings with a prefix end before the prefix with its last byte raised. */
static tcb_status add_prefix(tcb_predicate *predicate, const tcb_constant *prefix, tcb_arena *arena,
                             tcb_error *error)
{
    add_term(predicate, prefix, NULL, false);
    size_t size = prefix->text.size;
    while (size && (uint8_t)prefix->text.data[size - 1] == UINT8_MAX)
        size--;
    if (!size)
        return TCB_OK;
    uint8_t *raised;
    TCB_TRY(tcb_arena_allocate(arena, size, &raised, error));
    memcpy(raised, prefix->text.data, size);
    raised[size - 1]++;
    end_term_at(predicate->terms, &(tcb_constant){.text = {(const char *)raised, size}}, true);
    return TCB_OK;
}

static size_t text_slot(const tcb_predicate *predicate, tcb_string text)
{
    size_t slot = (size_t)tcb_hash(text.data, text.size, 0) & predicate->slot_mask;
    while (predicate->slots[slot] &&
           tcb_compare_strings(predicate->terms[predicate->slots[slot] - 1].from, text))
        slot = (slot + 1) & predicate->slot_mask;
    return slot;
}

bool tcb_lists_text(const tcb_predicate *predicate, tcb_string text)
{
    return predicate->slots[text_slot(predicate, text)];
}

static tcb_status hash_terms(tcb_predicate *predicate, tcb_arena *arena, tcb_error *error)
{
    /* Mostly empty slots let most values miss at once, on a branch that is easy to predict. */
    uint64_t slots = UINT64_C(1) << tcb_bit_length(predicate->count * (uint64_t)8 + 4096);
    TCB_TRY(tcb_arena_allocate_zeroed(arena, slots * sizeof(uint32_t), &predicate->slots, error));
    predicate->slot_mask = (size_t)slots - 1;
    tcb_term *hull = &predicate->hull;
    *hull = predicate->terms[0];
    for (uint32_t i = 0; i < predicate->count; i++) {
        const tcb_term *term = &predicate->terms[i];
        predicate->slots[tcb_is_text(predicate->ctype) ? text_slot(predicate, term->from)
                                                       : tcb_ordinal_slot(predicate, term->low)] =
            i + 1;
        hull->low = TCB_MIN(hull->low, term->low);
        hull->high = TCB_MAX(hull->high, term->high);
        if (tcb_compare_strings(term->from, hull->from) < 0)
            hull->from = term->from;
        if (tcb_compare_strings(term->to, hull->to) > 0)
            hull->to = term->to;
    }
    return TCB_OK;
}

static tcb_status compile_list(tcb_type type, const tcb_condition *condition, tcb_arena *arena,
                               tcb_predicate *predicate, tcb_error *error)
{
    predicate->shape = TCB_TERM_POINT;
    for (size_t i = 0; i < condition->list_count; i++) {
        tcb_constant constant;
        TCB_TRY(tcb_place_constant(type, &condition->list[i], 0, arena, &constant, error));
        add_term(predicate, &constant, &constant, false);
    }
    return predicate->count > (tcb_is_text(predicate->ctype) ? FEW_TEXTS : FEW_NUMBERS)
               ? hash_terms(predicate, arena, error)
               : TCB_OK;
}

static tcb_status check_condition(tcb_type type, const tcb_condition *condition, tcb_error *error)
{
    tcb_operator op = condition->op;
    if ((unsigned)op > TCB_CONTAINS || condition->reserved[0] || condition->reserved[1])
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the condition has an unknown operator or option");
    if (condition->remainder < -1 || condition->remainder > 1 ||
        (condition->remainder && (op == TCB_BETWEEN || op == TCB_IN)))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT,
                        "a remainder is -1, 0 or 1, and goes with a single value");
    if (op == TCB_IN &&
        (condition->list_count > INT32_MAX || (condition->list_count && !condition->list)))
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "the condition's list is missing or too long");
    if (type.element == TCB_UNKNOWN)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED, "the column's type is from a later format");
    if (type.array != (op == TCB_CONTAINS))
        return TCB_FAIL(error, TCB_ERR_TYPE,
                        type.array ? "%s can only be tested for containing a value"
                                   : "%s is not an array, so it contains nothing",
                        tcb_type_name(type).text);
    if (op == TCB_STARTS_WITH && type.element != TCB_STRING)
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s is not a string, so it has no prefix",
                        tcb_type_name(type).text);
    return TCB_OK;
}

tcb_status tcb_compile_condition(tcb_type type, const tcb_condition *condition, tcb_arena *arena,
                                 tcb_predicate *predicate, tcb_error *error)
{
    TCB_TRY(check_condition(type, condition, error));
    tcb_operator op = condition->op;
    *predicate = (tcb_predicate){.ctype = tcb_element_ctype(type.element),
                                 .is_unsigned = type.logical == TCB_UINT64,
                                 .negated = op == TCB_NOT_EQUAL};
    uint64_t most_terms = op == TCB_IN ? TCB_MAX(condition->list_count, 1) : 1;
    TCB_TRY(tcb_arena_allocate(arena, most_terms * sizeof(tcb_term), &predicate->terms, error));
    tcb_constant value, high;
    if (op != TCB_IN)
        TCB_TRY(tcb_place_constant(type, &condition->value, condition->remainder, arena, &value,
                                   error));
    switch (op) {
    case TCB_EQUAL:
    case TCB_NOT_EQUAL:
    case TCB_CONTAINS:
        predicate->shape = TCB_TERM_POINT;
        add_term(predicate, &value, &value, false);
        break;
    case TCB_LESS:
    case TCB_LESS_OR_EQUAL: add_term(predicate, NULL, &value, op == TCB_LESS); break;
    case TCB_GREATER:
    case TCB_GREATER_OR_EQUAL: add_term(predicate, &value, NULL, op == TCB_GREATER); break;
    case TCB_BETWEEN:
        TCB_TRY(tcb_place_constant(type, &condition->high, 0, arena, &high, error));
        add_term(predicate, &value, &high, false);
        break;
    case TCB_IN: return compile_list(type, condition, arena, predicate, error);
    case TCB_STARTS_WITH:
        predicate->shape = TCB_TERM_PREFIX;
        return add_prefix(predicate, &value, arena, error);
    }
    return TCB_OK;
}

bool tcb_join_predicates(tcb_predicate *predicate, const tcb_predicate *other)
{
    if (tcb_is_text(predicate->ctype) || predicate->negated || other->negated ||
        predicate->count != 1 || other->count != 1)
        return false;
    tcb_term *term = predicate->terms;
    term->low = TCB_MAX(term->low, other->terms->low);
    term->high = TCB_MIN(term->high, other->terms->high);
    predicate->count = term->low <= term->high;
    return true;
}

static tcb_verdict judge_number_term(const tcb_term *term, const tcb_bounds *bounds)
{
    uint64_t least = bounds->least.words[0], most = bounds->most.words[0];
    if (term->low > most || term->high < least)
        return TCB_HOLDS_OF_NONE;
    return term->low <= least && most <= term->high ? TCB_HOLDS_OF_ALL : TCB_HOLDS_OF_SOME;
}

/* Texts with equal bounds may differ, so only unequal bounds prove anything. */
static tcb_verdict judge_text_term(const tcb_term *term, const tcb_bounds *bounds)
{
    tcb_bound from = tcb_text_bound(term->from);
    tcb_bound to = term->endless ? TCB_ANY_BOUNDS.most : tcb_text_bound(term->to);
    if (tcb_compare_bounds(&from, &bounds->most) > 0 || tcb_compare_bounds(&to, &bounds->least) < 0)
        return TCB_HOLDS_OF_NONE;
    bool inside =
        tcb_compare_bounds(&from, &bounds->least) < 0 && tcb_compare_bounds(&bounds->most, &to) < 0;
    return inside ? TCB_HOLDS_OF_ALL : TCB_HOLDS_OF_SOME;
}

static tcb_verdict judge_term(const tcb_predicate *predicate, const tcb_term *term,
                              const tcb_bounds *bounds)
{
    return tcb_is_text(predicate->ctype) ? judge_text_term(term, bounds)
                                         : judge_number_term(term, bounds);
}

tcb_verdict tcb_judge_bounds(const tcb_predicate *predicate, const tcb_bounds *bounds)
{
    if (tcb_compare_bounds(&bounds->least, &bounds->most) > 0)
        return TCB_HOLDS_OF_NONE;
    if (predicate->count > MOST_TERMS_JUDGED)
        return judge_term(predicate, &predicate->hull, bounds) ? TCB_HOLDS_OF_SOME
                                                               : TCB_HOLDS_OF_NONE;
    tcb_verdict verdict = TCB_HOLDS_OF_NONE;
    for (size_t i = 0; i < predicate->count && verdict == TCB_HOLDS_OF_NONE; i++)
        verdict = judge_term(predicate, &predicate->terms[i], bounds);
    return predicate->negated ? (tcb_verdict)(TCB_HOLDS_OF_ALL - verdict) : verdict;
}

tcb_status tcb_bounds_allow(tcb_heap *heap, tcb_type type, const tcb_condition *condition,
                            const tcb_bounds *bounds, bool *allowed, tcb_error *error)
{
    tcb_arena arena = {.heap = heap};
    tcb_predicate predicate;
    tcb_status status = tcb_compile_condition(type, condition, &arena, &predicate, error);
    *allowed = status == TCB_OK &&
               (type.array || tcb_judge_bounds(&predicate, bounds) != TCB_HOLDS_OF_NONE);
    tcb_arena_release(&arena);
    return status;
}
