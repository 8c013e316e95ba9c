#include "import/header.h"

#include "text/value_text.h"

/* A block of more lines than this above a header may as well be a table. */
enum { MOST_TITLES = 8, MOST_KEY_VALUE_LINES = 4 };

/* How many columns speak for a record as the header, and against it. */
typedef struct evidence {
    size_t pro, contra;
    size_t years; /* above other years */
} evidence;

/* Text above numbers, dates and the like speaks for a header. A value above its like speaks
 * against one, and so does text that recurs. */
static void weigh_column(const sample *taken, size_t header, size_t column, size_t shift,
                         evidence *found)
{
    const sampled_cell *top = &taken->records[header].cells[column];
    size_t looks[LOOKS_UUID + 1] = {0}, filled = 0;
    bool recurs = false;
    for (size_t i = header + 1; i < taken->count; i++) {
        if (column + shift >= taken->records[i].cell_count)
            continue;
        const sampled_cell *below = &taken->records[i].cells[column + shift];
        looks[below->look]++;
        filled += below->look != LOOKS_ABSENT;
        recurs |= texts_equal(below->text, top->text);
    }
    size_t alike = looks[top->look] + (top->look == LOOKS_NUMBER ? looks[LOOKS_YEAR] : 0);
    if (top->look == LOOKS_TEXT) {
        bool is_above_values = 2 * alike < filled;
        found->pro += is_above_values;
        found->contra += recurs && !is_above_values;
    } else if (top->look == LOOKS_YEAR) {
        found->years += 2 * alike > filled;
    } else if (top->look != LOOKS_ABSENT) {
        found->contra += 2 * alike > filled || header + 1 == taken->count;
    }
}

/* pandas names the columns of an array 0, 1, 2 and so on, and leaves the index without a name. */
static bool has_numbered_names(const sampled_record *record)
{
    for (size_t i = 1; i < record->cell_count; i++) {
        char digits[VALUE_TEXT_SIZE];
        if (!texts_equal(record->cells[i].text,
                         text_between(digits, format_unsigned(digits, i - 1))))
            return false;
    }
    return record->cells[0].text.size == 0;
}

static evidence weigh(const sample *taken, size_t header, row_shape shape)
{
    evidence found = {0};
    const sampled_record *record = &taken->records[header];
    for (size_t i = has_numbered_names(record) ? SIZE_MAX : 0; i < record->cell_count; i++)
        weigh_column(taken, header, i, shape == ROWS_START_WITH_NAMES, &found);
    return found;
}

static bool is_fence(const sampled_record *record)
{
    return record->fields == 1 && starts_with(record->cells[0].text, "```");
}

/* The other reading of a field too many is a separator within a value, so the names must differ
 * from each other, no comma may look like one in prose, and most rows must use the last field. */
static bool has_row_names(const sample *taken, size_t header, char separator)
{
    const sampled_record *names = &taken->records[header], *rows = names + 1;
    size_t count = taken->count - header - 1, full = 0;
    if (names->filled < 2 || names->has_prose || rows->follows_blank ||
        (separator == ',' && count < 2) || weigh(taken, header + 1, ROWS_PLAIN).pro)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].fields != names->fields + 1 || (separator == ',' && rows[i].has_prose))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (texts_equal(rows[i].cells[0].text, rows[earlier].cells[0].text))
                return false;
        full += rows[i].reach == rows[i].fields;
    }
    return 2 * full >= count;
}

static row_shape shape_under(const sample *taken, size_t header, char separator)
{
    size_t width = taken->records[header].fields;
    if (header + 1 == taken->count || taken->records[header + 1].fields <= width)
        return ROWS_PLAIN;
    for (size_t i = header + 1; i < taken->count; i++) {
        const sampled_record *row = &taken->records[i];
        /* The last line may be cut short, which has a message of its own. */
        if (row->reach > width || (row->fields <= width && i + 1 < taken->count))
            return has_row_names(taken, header, separator) ? ROWS_START_WITH_NAMES : ROWS_PLAIN;
    }
    return ROWS_END_IN_SEPARATOR;
}

static header_choice choose(const sample *taken, size_t header, row_shape shape)
{
    header_choice choice = {header, HEADER_FOUND, shape, 1};
    size_t width = taken->records[header + (shape != ROWS_PLAIN)].fields;
    for (size_t i = header + 1; i < taken->count; i++)
        choice.agreeing += taken->records[i].fields == width;
    return choice;
}

/* What a record can be, given a later one as the header. */
typedef enum line_role {
    ROLE_COMMENT,
    ROLE_TITLE,        /* one field */
    ROLE_PADDED_TITLE, /* one value among empty fields, which a spreadsheet writes */
    ROLE_KEY_VALUE,    /* a few values, which do not make a row */
    ROLE_SUSPECT,      /* prose with separators in it, or else the true header */
    ROLE_ROW,
    ROLE_COUNT
} line_role;

static bool is_remark(const sampled_record *record)
{
    return starts_with(record->cells[0].text, "# ") || starts_with(record->cells[0].text, "##");
}

/* numpy writes its header as "# x,y". */
static line_role role_of_remark(const sampled_record *remark, bool has_names)
{
    bool may_be_header = !remark->has_prose && remark->filled == remark->fields;
    return has_names && !may_be_header ? ROLE_COMMENT : ROLE_SUSPECT;
}

static line_role role_of(const sampled_record *above, const sampled_record *header, bool has_names)
{
    tcb_string start = above->cells[0].text;
    if (is_fence(above) || (starts_with(start, "#") && above->fields != header->fields))
        return ROLE_COMMENT;
    if (is_remark(above))
        return role_of_remark(above, has_names);
    if (above->fields > 1 && above->cells[0].look == LOOKS_NUMBER)
        return above->fields == header->fields ? ROLE_ROW : ROLE_SUSPECT;
    if (above->fields == 1)
        return ROLE_TITLE;
    if (above->fields < header->fields)
        return ROLE_KEY_VALUE;
    /* pandas and R leave only the first name out. */
    if (above->filled == 1 && (start.size || above->fields > 2))
        return ROLE_PADDED_TITLE;
    if (2 * above->filled <= header->filled && above->filled + 1 < above->fields)
        return header->follows_blank ? ROLE_KEY_VALUE : ROLE_SUSPECT;
    bool is_prose = above->has_prose && !header->has_prose;
    if (above->reach > header->fields)
        return is_prose || has_names ? ROLE_SUSPECT : ROLE_ROW;
    return is_prose && has_names ? ROLE_SUSPECT : ROLE_ROW;
}

static bool has_number(const sampled_record *record)
{
    for (size_t i = 0; i < record->cell_count; i++)
        if (record->cells[i].look == LOOKS_NUMBER)
            return true;
    return false;
}

static bool is_phrase(const sampled_record *record)
{
    tcb_string text = record->cells[0].text;
    return memchr(text.data, ' ', text.size) != NULL;
}

/* Whether the first record reads as names, beside columns that have none. A single word does so
 * only above another. */
static bool starts_with_names(const sample *taken, size_t header)
{
    const sampled_record *first = taken->records;
    tcb_string start = first->cells[0].text;
    if (first->fields != taken->records[header].fields || first->has_prose ||
        starts_with(start, "#") || memchr(start.data, ':', start.size))
        return false;
    for (size_t i = 0; i < first->cell_count; i++)
        if (first->cells[i].look != LOOKS_TEXT && first->cells[i].look != LOOKS_ABSENT)
            return false;
    return first->filled > 1 || (header > 1 && !is_phrase(first) && !is_phrase(first + 1));
}

/* Whether a record is only a fuller row among many, or between two, that leave fields empty. */
static bool is_among_sparse_rows(const sample *taken, size_t index)
{
    const sampled_record *record = &taken->records[index];
    return index > MOST_TITLES ||
           (index > 1 && index + 1 < taken->count && record[1].filled <= record[-1].filled);
}

typedef enum preamble { PREAMBLE_NONE, PREAMBLE_POSSIBLE, PREAMBLE_CERTAIN } preamble;

/* Whether the records before `header` are no part of the table. */
static preamble judge_preamble(const sample *taken, size_t header, bool has_names, bool is_usual)
{
    const sampled_record *record = &taken->records[header];
    size_t roles[ROLE_COUNT] = {0}, with_numbers = 0;
    for (size_t i = 0; i < header; i++) {
        line_role role = role_of(&taken->records[i], record, has_names);
        roles[role]++;
        with_numbers += role != ROLE_COMMENT && has_number(&taken->records[i]);
    }
    if (roles[ROLE_ROW])
        return PREAMBLE_NONE;
    if (roles[ROLE_COMMENT] == header)
        return PREAMBLE_CERTAIN;
    bool may_be_table = starts_with_names(taken, header);
    if (may_be_table && !has_names && is_among_sparse_rows(taken, header))
        return PREAMBLE_NONE;
    if (may_be_table || roles[ROLE_SUSPECT] || with_numbers > 1 ||
        roles[ROLE_KEY_VALUE] > MOST_KEY_VALUE_LINES ||
        roles[ROLE_TITLE] + roles[ROLE_PADDED_TITLE] > MOST_TITLES)
        return has_names || is_usual ? PREAMBLE_POSSIBLE : PREAMBLE_NONE;
    if (has_names)
        return PREAMBLE_CERTAIN;
    bool has_phrase = is_phrase(taken->records);
    bool has_only_titles = roles[ROLE_COMMENT] + roles[ROLE_TITLE] == header;
    /* As a header, this would be a phrase, several missing names and then a blank row. */
    bool is_sheet_title = header == 1 && roles[ROLE_PADDED_TITLE] && has_phrase &&
                          record->fields > 2 && record->filled == record->fields;
    if ((has_only_titles || is_sheet_title) && record->follows_blank && !record->has_prose)
        return PREAMBLE_CERTAIN;
    /* One word above a;b may well name a single column. */
    return !has_only_titles || is_usual || has_phrase || record->fields > 2 ? PREAMBLE_POSSIBLE
                                                                            : PREAMBLE_NONE;
}

/* Looks for a header under titles. Without one, `choice` stays as it is. */
static void look_under_titles(const sample *taken, char separator, bool is_usual,
                              header_choice *choice)
{
    /* Rows that all fit the first record in an odd way make no later record doubtful. */
    bool may_doubt = choice->shape == ROWS_PLAIN;
    for (size_t i = 1; i < taken->count; i++) {
        const sampled_record *record = &taken->records[i];
        header_choice later = choose(taken, i, shape_under(taken, i, separator));
        if (record->fields < 2 || 2 * later.agreeing <= taken->count - i ||
            judge_preamble(taken, i, true, is_usual) == PREAMBLE_NONE)
            continue;
        evidence found = weigh(taken, i, later.shape);
        if ((found.contra && !found.pro) || (record->filled < 2 && !has_numbered_names(record) &&
                                             (record->fields > 2 || record->cells[0].text.size)))
            continue;
        preamble above = judge_preamble(taken, i, found.pro && !found.contra, is_usual);
        if (above == PREAMBLE_CERTAIN) {
            *choice = later;
            /* A comment may have as many fields as the header under it. */
            if (!is_remark(record))
                return;
        }
        if (above == PREAMBLE_POSSIBLE && may_doubt && i + 1 < taken->count) {
            *choice = later;
            choice->verdict = HEADER_IN_DOUBT;
            may_doubt = false;
        }
    }
}

header_choice find_header(const import_options *options, const sample *taken, char separator,
                          bool is_usual)
{
    size_t named = 0;
    bool is_given = options->header_line || options->no_header;
    for (size_t i = 1; options->schema && !is_given && i < taken->count; i++)
        if (taken->records[i].declared > taken->records[named].declared)
            named = i;
    header_choice choice = choose(
        taken, named, options->no_header ? ROWS_PLAIN : shape_under(taken, named, separator));
    if (is_given || taken->records[named].declared ||
        taken->records[0].fields > TCB_MAX_DESCRIPTORS)
        return choice;

    look_under_titles(taken, separator, is_usual, &choice);
    evidence found = weigh(taken, choice.record, choice.shape);
    if (choice.verdict == HEADER_FOUND && !found.pro)
        choice.verdict = found.contra  ? HEADER_IS_DATA
                         : found.years ? HEADER_OF_YEARS
                                       : HEADER_FOUND;
    return choice;
}
