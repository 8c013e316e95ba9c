#include "cli/where.h"

#include <math.h>
#include <stdlib.h>

#include "cli/columns.h"
#include "text/parse.h"
#include "text/slice.h"

typedef struct operator_sign {
    const char *text;
    tcb_operator op;
} operator_sign;

/* The first match wins, so "<=" comes before "<". */
static const operator_sign signs[] = {
    {"==", TCB_EQUAL},
    {"!=", TCB_NOT_EQUAL},
    {"<>", TCB_NOT_EQUAL},
    {"<=", TCB_LESS_OR_EQUAL},
    {">=", TCB_GREATER_OR_EQUAL},
    {"^=", TCB_STARTS_WITH},
    {"=", TCB_EQUAL},
    {"<", TCB_LESS},
    {">", TCB_GREATER},
};

static const operator_sign *sign_at(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strncmp(text, signs[i].text, strlen(signs[i].text)) == 0)
            return &signs[i];
    return NULL;
}

/* Drops the spaces around a name or a value, and then one pair of quotes. */
static tcb_string unwrap(tcb_string text)
{
    text = trim_spaces(text);
    bool quoted = text.size >= 2 && (text.data[0] == '"' || text.data[0] == '\'') &&
                  text.data[text.size - 1] == text.data[0];
    return quoted ? (tcb_string){text.data + 1, text.size - 2} : text;
}

static const tcb_column *column_named(const table_source *source, tcb_string name, bool required)
{
    char *copy = allocate_text("%.*s", (int)name.size, name.data);
    const tcb_column *column =
        required ? require_column(source, copy) : tcb_column_by_name(source->table, copy);
    free(copy);
    return column;
}

/* A name may hold signs, so this is the first sign that ends a column's name. */
static const char *find_sign(const table_source *source, const char *text,
                             const tcb_column **column)
{
    const char *first = NULL;
    for (const char *at = text; *at; at++) {
        if (!sign_at(at))
            continue;
        first = first ? first : at;
        tcb_string name = text_between(text, at);
        if ((*column = column_named(source, unwrap(name), false)) ||
            (*column = column_named(source, name, false)))
            return at;
    }
    if (!first)
        usage_error("--where \"%s\" is not COL OP VALUE, where OP is = != < <= > >= or ^=", text);
    *column = column_named(source, unwrap(text_between(text, first)), true);
    return first;
}

/* The whole part of the magnitude times 10^scale, which stops at `most`. Returns whether that is
 * short of the number. */
static bool cut_magnitude(const scanned_number *number, unsigned scale, uint64_t most,
                          uint64_t *magnitude)
{
    int64_t whole = (int64_t)number->whole.size, written = whole + (int64_t)number->fraction.size;
    int64_t point = whole + number->written_exponent + scale;
    *magnitude = 0;
    for (int64_t i = 0; i < written || (i < point && *magnitude); i++) {
        unsigned digit = i < whole     ? (unsigned)(number->whole.data[i] - '0')
                         : i < written ? (unsigned)(number->fraction.data[i - whole] - '0')
                                       : 0;
        if (i >= point) {
            if (digit)
                return true;
        } else if (digit > most || *magnitude > (most - digit) / 10) {
            *magnitude = most;
            return true;
        } else {
            *magnitude = *magnitude * 10 + digit;
        }
    }
    return false;
}

/* Any number can be compared with integers or decimals: one that they cannot hold is cut toward
 * zero, and the condition keeps the side that it was on. */
static bool parse_exactly(tcb_string text, tcb_type type, tcb_condition *condition)
{
    scanned_number number;
    double special = 0;
    bool is_finite = scan_number(text, &number) && number.mark != ',';
    if (!is_finite && !scan_non_finite(text, &special))
        return false;
    bool negative = is_finite ? number.sign == '-' : special < 0;
    uint64_t magnitude =
        type.logical == TCB_UINT64 ? (negative ? 0 : UINT64_MAX) : (uint64_t)INT64_MAX + negative;
    bool is_cut = !is_finite || cut_magnitude(&number, type.scale, magnitude, &magnitude);
    condition->value = tcb_key_int((int64_t)(negative ? 0 - magnitude : magnitude));
    condition->remainder = !is_cut ? 0 : negative ? -1 : 1;
    return true;
}

/* A real is rounded as an import rounds it, so what cat prints is equal to its cell. Only a number
 * beyond the type's range keeps its side. */
static bool parse_real(tcb_string text, tcb_type type, tcb_condition *condition)
{
    scanned_number number;
    double value;
    if (scan_number(text, &number) && number.mark != ',') {
        value = type.element == TCB_FLOAT ? number_to_float(&number) : number_to_double(&number);
        int sign = number.sign == '-' ? -1 : 1;
        condition->remainder = isinf(value) ? -sign : value == 0 && number.mantissa ? sign : 0;
    } else if (!scan_non_finite(text, &value)) {
        return false;
    }
    condition->value = tcb_key_real(value);
    return true;
}

/* NULL, or words that can follow the quoted text in a message. */
static const char *parse_constant(tcb_string text, tcb_type type, where_clause *clause)
{
    tcb_condition *condition = &clause->condition;
    if (is_number_type(type)) {
        bool is_real = type.element == TCB_FLOAT || type.element == TCB_DOUBLE;
        bool parsed = (is_real ? parse_real : parse_exactly)(text, type, condition);
        return parsed ? NULL : "is not a plain number such as -1234.5";
    }
    if (type.logical == TCB_DATE)
        type.logical = TCB_DATETIME;
    condition->value.as = tcb_element_ctype(type.element);
    return parse_value(text, type, &condition->value.value, clause->room);
}

where_clause parse_where(const table_source *source, const char *text)
{
    where_clause clause = {0};
    const char *at = find_sign(source, text, &clause.column);
    const operator_sign *sign = sign_at(at);
    tcb_string value = unwrap(string_of(at + strlen(sign->text)));
    tcb_type type = tcb_column_type(clause.column);
    const char *path = shown_path(source->label), *name = tcb_column_name(clause.column);
    if (type.array && sign->op != TCB_EQUAL)
        usage_error(
            "%s: column %s is %s, which takes only =, for the rows that have such an element", path,
            name, tcb_type_name(type).text);
    if (sign->op == TCB_STARTS_WITH && type.element != TCB_STRING)
        usage_error("%s: column %s is %s, and ^= is for strings", path, name,
                    tcb_type_name(type).text);
    clause.condition.op = type.array ? TCB_CONTAINS : sign->op;
    clause.room = allocate(value.size, 1);
    const char *fault = parse_constant(value, type, &clause);
    if (fault) {
        free(clause.room);
        usage_error("%s: column %s: \"%.*s\" %s", path, name, (int)value.size, value.data, fault);
    }
    return clause;
}
