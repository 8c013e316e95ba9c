/* Inputs of many chunks give one table and one set of messages, whatever the threads and memory. */
#include <stdlib.h>

#include "cases.h"
#include "cli/report.h"
#include "text/slice.h"

enum { ROWS = 30000, LONG_ROW = 300000 };

/* A text is its start, rows of the usual forms with a rare one now and then, and its end. In a
 * form, # is the row's number, % a random number below 300, and ~ more text than a chunk holds. */
static const struct {
    const char *start, *usual[3], *rare[3], *between, *end;
    import_options options;
} shapes[] = {
    {"id,a,b,c\n",
     {"#,%,\"p\n#,q,r,s\n\",2024-02-29", "#,,a text that repeats,", "#,%,5\" pipe,2024-02-29"},
     {"#,%.5,\"~\n\"\"\",2024-02-29 10:00", "#,5000000000", "#,7,'=1,soon"},
     "\r\n",
     "\r\n\r\nTotal",
     {.footer_lines = 1}},
    {"id;a;b\r",
     {"#;#,%0;%", "#;%,%1;%", "#;;\"\"\"\r\"\"\""},
     {"#;1e-3;", "#;2;", "#;2,0;x"},
     "\r",
     "",
     {0}},
    {"id\ta\tb\n",
     {"#\tx\\\n#\t\\N", "#\t\"q\"\t%", "#\tsome more of the usual text\\\\\t%"},
     {"#\t\"open\t1", "#\t~\t2", "#\t\t"},
     "\n",
     "\n",
     {.has_escapes = true}},
    {"",
     {"{\"id\":#,\"k%\":true}", "{\"id\":#,\"d\":[{\"x\":%},{}]}",
      "{\"id\":#,\"o\":{\"s\":\"\\n\"}}"},
     {"{\"id\":#,\"d\":[{\"y%\":\"~\"}]}", "{\"d\":[{\"z\":1.5}],\n\"id\":#}",
      "{\"id\":#,\"o\":{\"s\":4}}"},
     "\n",
     "",
     {.format = IMPORT_JSON}},
    {"{\"n\":1,\"rows\":[",
     {"{\"id\":#,\"d\":[{\"id\":%},{\"id\":%}]}", "{\"id\":#,\"t\":\"2024-02-29\"}", "{\"id\":#}"},
     {"{\"id\":#,\"t\":\"~\"}", "{\"id\":#,\"d\":[]}", "{\"id\":#,\"d\":[{\"id\":null}]}"},
     ",",
     "],\"m\":[{\"id\":0},{\"id\":0}]}",
     {.format = IMPORT_JSON, .rows_at = "rows"}},
};

static void put_form(FILE *file, const char *form, size_t row, test_random *random)
{
    for (; *form; form++) {
        if (*form == '#' || *form == '%')
            require(fprintf(file, "%zu", *form == '#' ? row : test_random_below(random, 300)) > 0);
        else if (*form == '~')
            require(fprintf(file, "%*s", LONG_ROW, "long") > 0);
        else
            require(fputc(*form, file) != EOF);
    }
}

static char *make_text(size_t shape, size_t *size, size_t *last_row)
{
    test_random random = test_random_start(50 + shape);
    char *text;
    FILE *file = open_memstream(&text, size);
    require(file && fputs(shapes[shape].start, file) >= 0);
    for (size_t row = 0; row < ROWS; row++) {
        const char *form = row % 9000 == 8999 ? shapes[shape].rare[row / 9000]
                                              : shapes[shape].usual[test_random_below(&random, 3)];
        require(fputs(row ? shapes[shape].between : "", file) >= 0);
        *last_row = (size_t)ftell(file);
        put_form(file, form, row, &random);
    }
    require(fputs(shapes[shape].end, file) >= 0 && fclose(file) == 0);
    return text;
}

static size_t line_at(const char *text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    return line;
}

static void compare_with_one_thread(char *text, size_t size, import_options options,
                                    const imported *alone)
{
    /* Several threads; then so little memory that every chunk is spilled. */
    for (int run = 0; run < 2; run++) {
        options.threads = 3;
        options.memory_limit = run ? 1 << 16 : 0;
        imported other = import_text(text, size, options);
        ck_assert_str_eq(other.messages, alone->messages);
        require(texts_equal(other.bytes, alone->bytes) && other.last_line == alone->last_line);
        close_imported(other);
    }
}

START_TEST(threads_and_limits_change_nothing)
{
    size_t size, last_row;
    char *text = make_text((size_t)_i, &size, &last_row);
    imported alone = import_text(text, size, shapes[_i].options);
    ck_assert_msg(alone.table && tcb_row_count(alone.table) == ROWS, "%s", alone.messages);
    require(alone.last_line == line_at(text, last_row));
    for (size_t row = 0; row < ROWS; row++) {
        int32_t id;
        assert_ok(tcb_get_i32(tcb_column_by_name(alone.table, "id"), row, &id, &test_error));
        require((size_t)id == row);
    }
    compare_with_one_thread(text, size, shapes[_i].options, &alone);
    close_imported(alone);
    free(text);
}
END_TEST

START_TEST(the_first_fault_is_reported)
{
    size_t size, last_row;
    char *text = make_text((size_t)_i, &size, &last_row), line[32];
    size_t first = size - size / 8;
    while (!is_digit(text[first]))
        first++;
    for (size_t at = first; at < size; at += 3)
        text[at] = (char)(is_digit(text[at]) ? '\xFF' : text[at]);
    imported alone = import_text(text, size, shapes[_i].options);
    (void)snprintf(line, sizeof line, "line %zu", line_at(text, first));
    /* The first shape's damage may lie on a later line of its row. */
    ck_assert_msg(alone.failures == 1 && (_i == 0 || strstr(alone.messages, line)), "%s",
                  alone.messages);
    compare_with_one_thread(text, size, shapes[_i].options, &alone);
    free(text);
}
END_TEST

TCase *chunks_case(void)
{
    TCase *cases = tcase_create("chunks");
    tcase_add_loop_test(cases, threads_and_limits_change_nothing, 0, COUNT_OF(shapes));
    tcase_add_loop_test(cases, the_first_fault_is_reported, 0, COUNT_OF(shapes));
    return cases;
}
