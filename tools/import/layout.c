#include "import/layout.h"

typedef struct candidate {
    csv_layout layout;
    size_t declared;
    size_t agreeing; /* 0 for a single column, with which any text agrees */
    size_t width;
    bool breaks_in_first;
} candidate;

static candidate try_dialect(const staged_table *table, const input *in, dialect rules, char usual)
{
    sample taken;
    take_sample(table, in, rules, &taken);
    candidate found = {.layout.dialect = rules, .breaks_in_first = taken.breaks_in_first};
    if (taken.count) {
        const import_options *options = table->options;
        header_choice choice =
            find_header(options, &taken, rules.separator, rules.separator == usual);
        const sampled_record *header = &taken.records[choice.record];
        rules.trims = header->is_spaced;
        found.layout = (csv_layout){rules,
                                    choice.verdict,
                                    choice.shape,
                                    options->header_line ? 0 : header->index,
                                    taken.records[0].line,
                                    header->line,
                                    choice.record + 1 < taken.count ? header[1].fields : 0};
        found.declared = options->no_header ? 0 : header->declared;
        found.agreeing = header->fields > 1 ? choice.agreeing : 0;
        found.width = header->fields;
    }
    free_sample(&taken);
    return found;
}

/* Between tabs a quote may be text. This finds the header either way, and quotes.c then decides for
 * the rows. */
static candidate try_separator(const staged_table *table, const input *in, char separator,
                               char usual)
{
    const import_options *options = table->options;
    dialect rules = {separator, options->quotes != QUOTES_NONE, options->has_escapes, false};
    candidate quoted = try_dialect(table, in, rules, usual);
    if (separator != '\t' || options->quotes != QUOTES_DETECT ||
        !memchr(in->at, '"', (size_t)(in->end - in->at)))
        return quoted;
    rules.has_quoting = false;
    candidate plain = try_dialect(table, in, rules, usual);
    bool is_better = plain.agreeing > quoted.agreeing && plain.declared >= quoted.declared;
    return is_better || (quoted.width == 0 && usual == '\t') ? plain : quoted;
}

static bool is_better(const candidate *next, const candidate *best, char usual)
{
    if (next->declared != best->declared)
        return next->declared > best->declared;
    if (next->declared && next->layout.records_above != best->layout.records_above)
        return next->layout.records_above < best->layout.records_above;
    /* A header that a quote breaks is a fault to report, and not the name of a single column. */
    if (next->width <= 1)
        return next->breaks_in_first && best->width <= 1 && !best->breaks_in_first;
    if (next->agreeing != best->agreeing)
        return next->agreeing > best->agreeing;
    if (next->width != best->width)
        return next->width > best->width;
    /* Commas are common within fields, and tabs and semicolons are not. */
    return best->layout.dialect.separator == usual && usual == ',' &&
           next->layout.dialect.separator != '|';
}

csv_layout find_layout(const staged_table *table, const input *in, char separator, char usual)
{
    if (separator)
        return try_separator(table, in, separator, separator).layout;
    candidate best = try_separator(table, in, usual, usual);
    for (const char *other = "\t;,|"; *other; other++) {
        if (*other == usual || !memchr(in->at, *other, (size_t)(in->end - in->at)))
            continue;
        candidate next = try_separator(table, in, *other, usual);
        if (is_better(&next, &best, usual))
            best = next;
    }
    return best.layout;
}
