/* Random tables, long enough to cross many chunks and batches. */
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"
#include "cli/report.h"
#include "import/infer.h"
#include "text/slice.h"
#include "text/value_text.h"

enum { ROWS = 12000, WORD_SIZE = 64 };

/* A value of some type in some spelling, or a near miss. 9 is any digit, and f any hex digit. */
static void make_word(test_random *random, char *word)
{
    /* clang-format off */
    static const char *const patterns[] = {
        "", "9", "-99", "99999999", "-999999999", "9999999999999999", "9.99", "-0.000", "-9.9990",
        "99,99", ".9", "9e9", "9.9E-99", "0.0000000000000000000009", "9.9999999999999999", " 99 ",
        "-9.999e+09", "9.90E9", "-.99", "9e-999", "TRUE", "fAlse", "true", "NaN", "9999-09-19", "9999-09-19 09:29", "9999-09-19T19:39:49Z",
        "9999-09-19T09:09:09.990+00:00", "9999-09-19 09:09:09.0000000+00", "[9, 9.90]",
        "9999-09-19T09:09:09.999999900", "ffffffff-ffff-ffff-ffff-ffffffffffff",
        "ABCDEF99-9999-9999-9999-999999999999", "aB999999-9999-9999-9999-999999999999",
        "a\"b\"\"", "\"", "a\r\nb\n", "\r", "a;b,c\td", "\xC3\xA9\xF0\x9F\x99\x82", "\\"};
    /* clang-format on */
    const char *pattern = patterns[test_random_below(random, COUNT_OF(patterns))];
    bool is_pattern = strpbrk(pattern, "9-") != NULL;
    for (; *pattern; pattern++) {
        size_t choices = *pattern == '9' ? 10 : *pattern == 'f' && is_pattern ? 16 : 0;
        *word++ = *(choices ? &"0123456789abcdef"[test_random_below(random, choices)] : pattern);
    }
    *word = '\0';
}

static void put_csv_word(FILE *file, const char *word, bool must_quote)
{
    bool quoted = must_quote || !word[0] || strpbrk(word, "\"\r\n;");
    require(fputs(quoted ? "\"" : "", file) >= 0);
    for (; *word; word++)
        require(fprintf(file, *word == '"' ? "%c\"" : "%c", *word) > 0);
    require(fputs(quoted ? "\"" : "", file) >= 0);
}

static void put_json_word(FILE *file, const char *word)
{
    const char *digits = word + (word[0] == '-');
    bool is_number = is_digit(digits[0]) && digits[1] == '.';
    require(fputs(is_number ? "" : "\"", file) >= 0);
    for (; *word; word++)
        require(fprintf(file, strchr("\"\\\r\n\t", *word) ? "\\u%04x" : "%c", *word) > 0);
    require(fputs(is_number ? "" : "\"", file) >= 0);
}

static void put_row(FILE *file, bool as_json, size_t row, const char *word, test_random *random)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    require(fprintf(file, as_json ? "{\"id\": %zu, \"word\": " : "%zu;", row) > 0);
    if (!word)
        require(fputs(as_json ? "null" : "", file) >= 0);
    else if (as_json)
        put_json_word(file, word);
    else
        put_csv_word(file, word, test_random_below(random, 4) == 0);
    require(fprintf(file, "%s%s", as_json ? "}" : "", line_ends[test_random_below(random, 3)]) > 0);
}

static char *make_text(bool as_json, size_t rows, char (*words)[WORD_SIZE], size_t *size)
{
    test_random random = test_random_start(as_json);
    char *text;
    FILE *file = open_memstream(&text, size);
    require(file && fputs(as_json ? "" : "id;word\n", file) >= 0);
    for (size_t row = 0; row < rows; row++) {
        make_word(&random, words[row]);
        put_row(file, as_json, row, row % 11 < 2 ? NULL : words[row], &random);
    }
    require(fclose(file) == 0);
    return text;
}

START_TEST(a_column_of_strings_keeps_every_spelling)
{
    static char words[ROWS][WORD_SIZE];
    size_t size;
    char *text = make_text(_i % 2, ROWS, words, &size);
    imported result = import_text(
        text, size, (import_options){.format = IMPORT_DETECT, .encoding = _i / 2 ? "UTF-8" : NULL});
    require(result.table && tcb_row_count(result.table) == ROWS);
    const tcb_column *ids = tcb_column_by_name(result.table, "id");
    const tcb_column *strings = tcb_column_by_name(result.table, "word");
    for (size_t row = 0; row < ROWS; row++) {
        int32_t id;
        tcb_string word;
        assert_ok(tcb_get_i32(ids, row, &id, &test_error));
        assert_status(tcb_get_string(strings, row, &word, &test_error),
                      (row % 11 < 2 ? TCB_ABSENT : TCB_OK));
        require((size_t)id == row);
        if (row % 11 >= 2 && !texts_equal(word, string_of(words[row])))
            ck_abort_msg("%s came back as %.*s", words[row], (int)word.size, word.data);
    }
    close_imported(result);
    free(text);
}
END_TEST

/* Gives the word's cell as text, with its column's type. */
static char *import_word(const char *format, const char *word, size_t row)
{
    char text[4 * WORD_SIZE], printed[VALUE_TEXT_SIZE];
    size_t size = 0;
    for (const char *c = format; *c; c++)
        size +=
            (size_t)(*c == '@' ? sprintf(text + size, "%s", word) : sprintf(text + size, "%c", *c));
    imported result = import_text(text, size, (import_options){.separator = '|', .header_line = 1});
    require(result.table);
    const tcb_column *column = tcb_column_at(result.table, 0);
    tcb_type type = tcb_column_type(column);
    tcb_value value;
    assert_ok(tcb_read(column, tcb_element_ctype(type.element), row, 1, &value, NULL, &test_error));
    tcb_string shown = type.element == TCB_STRING
                           ? value.string
                           : text_between(printed, format_value(printed, type, &value));
    char *described =
        allocate_text("%s %.*s", tcb_type_name(type).text, (int)shown.size, shown.data);
    close_imported(result);
    return described;
}

/* A number like an earlier one of its column takes a shorter path. */
START_TEST(the_order_of_rows_changes_no_number)
{
    static const char *const orders[][2] = {
        {"a\n@\n1\n2\n3\n", "a\n1\n2\n3\n@\n"},
        {"a\n@\n1\n5000000000\n9007199254740993\n", "a\n1\n5000000000\n9007199254740993\n@\n"},
        {"a\n@\n1\n1.5\n1.234\n", "a\n1\n1.5\n1.234\n@\n"},
        {"a\n@\n1\n1.5\n1.234\nx\n", "a\n1\n1.5\n1.234\n@\nx\n"}};
    test_random random = test_random_start(31);
    for (size_t i = 0; i < 4000; i++) {
        char word[WORD_SIZE] = "-";
        size_t size = 1 + test_random_below(&random, 21), start = test_random_below(&random, 2);
        for (size_t at = 1; at <= size; at++)
            word[at] = "00123456789"[test_random_below(&random, i % 7 ? 11 : 3)];
        for (size_t marks = i % 3; marks > 0; marks--)
            word[1 + test_random_below(&random, size)] =
                ".......,e-:/"[test_random_below(&random, 12)];
        if (i % 5 == 0)
            (void)snprintf(word + strlen(word), 8, i % 2 ? "e%d" : "E%+03d", (int)(i % 241) - 120);
        char *first = import_word(orders[i % 4][0], word + start, 0);
        char *later = import_word(orders[i % 4][1], word + start, 3);
        if (strcmp(first, later) != 0)
            ck_abort_msg("%s gave %s, and then %s", word + start, first, later);
        free(first);
        free(later);
    }
}
END_TEST

START_TEST(damaged_text_gives_a_table_or_one_message)
{
    static const char damage[] = "\"\\,;:[]{}\r\n\t 0-.e\xFF";
    test_random random = test_random_start(30);
    char words[8][WORD_SIZE];
    for (size_t i = 0; i < 2000; i++) {
        size_t size;
        char *text = make_text(i % 2, COUNT_OF(words), words, &size);
        for (size_t hits = 1 + i % 3; hits > 0; hits--)
            text[test_random_below(&random, size)] =
                damage[test_random_below(&random, sizeof damage)];
        if (i % 5 == 0)
            size -= test_random_below(&random, size);
        imported result = import_text(text, size, (import_options){.format = IMPORT_DETECT});
        require(result.failures == (result.table ? 0U : 1U));
        close_imported(result);
        free(text);
    }
}
END_TEST

/* Numbers, then one text: what was staged as numbers must give every spelling back. */
START_TEST(late_text_keeps_the_spelling_of_numbers)
{
    static char words[ROWS][WORD_SIZE];
    test_random random = test_random_start(32);
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    require(file && fputs("a\n", file) >= 0);
    for (size_t row = 0; row < ROWS; row++) {
        cell word;
        do {
            make_word(&random, words[row]);
            word = (cell){string_of(words[row]), CELL_BARE};
        } while (class_of(&word, MARKS_POINT_ASSUMED) & SEEN_TEXT);
        require(fprintf(file, "%s\n", words[row]) > 0);
    }
    require(fputs("x\n", file) >= 0 && fclose(file) == 0);
    imported result = import_text(text, size, (import_options){.separator = '|', .header_line = 1});
    require(result.table);
    for (size_t row = 0; row < ROWS; row++) {
        tcb_string word;
        assert_ok(tcb_get_string(tcb_column_at(result.table, 0), row, &word, &test_error));
        if (!texts_equal(word, string_of(words[row])))
            ck_abort_msg("%s came back as %.*s", words[row], (int)word.size, word.data);
    }
    close_imported(result);
    free(text);
}
END_TEST

/* A column stays text exactly when a plain search finds a fraction with two spellings. */
START_TEST(two_spellings_of_a_fraction_are_found)
{
    static const int places[] = {6, 2, 3, 2, 1, 3};
    test_random random = test_random_start(33);
    size_t kept = 0;
    for (size_t round = 0; round < 600; round++) {
        char words[12][WORD_SIZE], text[sizeof words + 8] = "a\n", *end = text + 2;
        size_t pair[] = {round % 6, round / 6 % 6};
        bool twice = false;
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            double value = ((double)test_random_below(&random, 60) - 10) / (i % 3 ? 4 : 40);
            size_t form = pair[test_random_below(&random, 2)];
            (void)snprintf(words[i], WORD_SIZE,
                           form == 0   ? "%.*g"
                           : form < 3  ? "%.*f"
                           : form == 4 ? "%.*E"
                                       : "%.*e",
                           places[form], value);
            value = strtod(words[i], NULL);
            for (size_t k = 0; k < i; k++)
                twice |= value != (int)value && value == strtod(words[k], NULL) &&
                         strcmp(words[i], words[k]) != 0;
            end += sprintf(end, "%s\n", words[i]);
        }
        imported result = import_text(text, (size_t)(end - text), (import_options){0});
        require(result.table);
        ck_assert_msg((tcb_column_type(tcb_column_at(result.table, 0)).element == TCB_STRING) ==
                          twice,
                      "%s", text);
        kept += twice;
        close_imported(result);
    }
    require(kept > 50 && kept < 550);
}
END_TEST

/* With little memory, the fractions are compared in several rounds. */
START_TEST(spellings_are_compared_within_the_limit)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    require(file && fputs("a\n1000.7\n", file) >= 0);
    for (size_t row = 0; row < 8000; row++)
        require(fprintf(file, "%zu.50\n", 1000 + row) > 0);
    require(fputs(_i ? "8765.5\n" : "", file) >= 0 && fclose(file) == 0);
    imported result = import_text(text, size, (import_options){.memory_limit = 1 << 16});
    require(result.table && tcb_column_type(tcb_column_at(result.table, 0)).element ==
                                (_i ? TCB_STRING : TCB_DOUBLE));
    close_imported(result);
    free(text);
}
END_TEST

TCase *tables_case(void)
{
    TCase *cases = tcase_create("tables");
    tcase_add_loop_test(cases, a_column_of_strings_keeps_every_spelling, 0, 4);
    tcase_add_test(cases, the_order_of_rows_changes_no_number);
    tcase_add_test(cases, damaged_text_gives_a_table_or_one_message);
    tcase_add_test(cases, late_text_keeps_the_spelling_of_numbers);
    tcase_add_test(cases, two_spellings_of_a_fraction_are_found);
    tcase_add_loop_test(cases, spellings_are_compared_within_the_limit, 0, 2);
    return cases;
}
