#include "import/quotes.h"

/* A quote that stays open over this much of whole rows is taken for text. */
enum { LONGEST_OPEN_QUOTE = 1 << 17 };

typedef struct quote_search {
    splitter quoted, plain;
    size_t least_fields, most_fields;
    bool has_conflict; /* quoting would merge or break whole rows */
    bool has_proof;    /* some lines are rows only with quoting */
    bool has_quoted_field;
} quote_search;

/* Splits the lines from `start` to `reach` without quoting. Returns the start of the next. */
static const char *check_lines(quote_search *search, const char *start, const char *reach)
{
    splitter *plain = &search->plain;
    splitter_start(plain, start, search->quoted.end, search->quoted.finished);
    while (plain->at < reach && !search->has_proof && split_record(plain) == SPLIT_RECORD)
        search->has_proof = !record_is_blank(plain) && (plain->count < search->least_fields ||
                                                        plain->count > search->most_fields);
    return plain->at;
}

static bool has_quoted_field(const splitter *split)
{
    for (size_t i = 0; i < split->count; i++)
        if (split->cells[i].kind == CELL_QUOTED || split->cells[i].kind == CELL_QUOTED_ESCAPED)
            return true;
    return false;
}

/* Returns where the text that is still to be judged starts. */
static const char *search_window(quote_search *search, const input *in)
{
    splitter *quoted = &search->quoted;
    splitter_start(quoted, in->at, in->end, in->finished);
    while (!search->has_proof) {
        const char *start = quoted->at;
        split_result result = split_record(quoted);
        if (!quoted->quotes_matter && result == SPLIT_RECORD) {
            search->has_quoted_field = search->has_quoted_field || has_quoted_field(quoted);
            continue;
        }
        if (!quoted->quotes_matter || (result == SPLIT_END && in->end - start < LONGEST_OPEN_QUOTE))
            return start;
        tcb_string last = quoted->cells[quoted->count - 1].text;
        const char *next =
            check_lines(search, start, result == SPLIT_RECORD ? quoted->at : last.data + last.size);
        if (next == start)
            return start;
        /* A quoted file that was cut in its last field must give an error. */
        search->has_proof |= result == SPLIT_UNCLOSED_QUOTE && search->plain.is_unended &&
                             search->has_quoted_field && !search->has_conflict;
        search->has_conflict = true;
        splitter_start(quoted, next, in->end, in->finished);
    }
    return quoted->at;
}

bool find_quote_rule(input *in, dialect rules, size_t least_fields, size_t most_fields,
                     quote_rule *rule)
{
    quote_search search = {.least_fields = least_fields, .most_fields = most_fields};
    search.quoted.dialect = search.plain.dialect = rules;
    search.quoted.dialect.has_quoting = true;
    search.plain.dialect.has_quoting = false;
    input_mark(in);
    bool done = true;
    while (done) {
        in->at += search_window(&search, in) - in->at;
        if (search.has_proof || in->finished)
            break;
        done = input_extend(in);
    }
    splitter_free(&search.quoted);
    splitter_free(&search.plain);
    *rule = search.has_conflict && !search.has_proof ? QUOTES_NONE : QUOTES_DOUBLE;
    return done && input_rewind(in);
}
