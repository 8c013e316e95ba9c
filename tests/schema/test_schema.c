#include <stdio.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "support/counting_allocator.h"

static tcb_status parse(const char *text, tcb_schema **schema)
{
    return tcb_schema_parse(text, strlen(text), NULL, schema, &test_error);
}

static void assert_field(const tcb_schema *schema, size_t index, const char *name, int32_t tag,
                         const char *type)
{
    ck_assert_uint_lt(index, tcb_schema_count(schema));
    const tcb_field *field = &tcb_schema_fields(schema)[index];
    ck_assert_pstr_eq(field->name, name);
    ck_assert_int_eq(field->tag, tag);
    tcb_type_text actual = tcb_type_name(field->type);
    ck_assert_str_eq(actual.text, type);
}

static const char *const spellings[] = {
    "id@1 int\ncosts@2 float?[3]?\n",
    "id int\ncosts float?[3]?",
    "\xEF\xBB\xBFid@1 int\r\ncosts@2 float?[3]?\r\n",
    "id@1 int\rcosts@2 float?[3]?\r",
    "# items\n\n  id\t\tINT  # the key\n \t\n\"costs\" @ 2\tFloat ? [ 3 ] ?#\n\n",
    "id\u00A0int\ncosts\u3000float?[3]?\n# caf\xE9",
};

START_TEST(spellings_give_one_schema)
{
    tcb_schema *schema;
    assert_ok(parse(spellings[_i], &schema));
    ck_assert_uint_eq(tcb_schema_count(schema), 2);
    assert_field(schema, 0, "id", 1, "int");
    assert_field(schema, 1, "costs", 2, "float?[3]?");
    tcb_schema_free(schema);
}
END_TEST

static const char *const element_names[] = {"enum",     "bool",         "int",           "bigint",
                                            "float",    "double",       "string",        "uuid",
                                            "datetime", "datetime_utc", "timespan",      "date",
                                            "uint64",   "decimal(1,0)", "decimal(76,76)"};

START_TEST(every_type_reads_back)
{
    static const char *const shapes[] = {"", "?", "[]", "[]?", "?[]", "[1]", "?[2147483647]?"};
    for (size_t i = 0; i < TCB_COUNT_OF(shapes); i++) {
        char line[64];
        (void)snprintf(line, sizeof line, "x %s%s", element_names[_i], shapes[i]);
        tcb_schema *schema;
        assert_ok(parse(line, &schema));
        assert_field(schema, 0, "x", 1, line + 2);
        tcb_schema_free(schema);
    }
}
END_TEST

static const struct {
    const char *line;
    const char *name;
} names[] = {
    {"\"a b@#\"@5 int", "a b@#"},
    {"\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"@5 int", "\"\\/\b\f\n\r\t"},
    {"\"\\u0041\\u00e9\\uAC80\\ud83d\\uDE00\"@5 int", "Aé검😀"},
    {"\"say \"\"hi\"\"\"@5 int", "say \"hi\""},
    {"검.part[0]@5 int", "검.part[0]"},
    {"int@5 int", "int"},
    {"\"\"@5 int", NULL},
    {"@5 int", NULL},
};

START_TEST(names_are_spelled_out)
{
    tcb_schema *schema;
    assert_ok(parse(names[_i].line, &schema));
    assert_field(schema, 0, names[_i].name, 5, "int");
    tcb_schema_free(schema);
}
END_TEST

static const struct {
    const char *text;
    const char *message;
} mistakes[] = {
    {"a int\r\n\r\nb", "line 3: the type is missing"},
    {"a integer", "\"integer\" is not a type"},
    {"drop rate float", "needs double quotes"},
    {"a int b int", "\"b int\" follows the type"},
    {"a int??", "follows the type"},
    {"a int[][]", "follows the type"},
    {"a int[0]", "an array is"},
    {"a int[3", "an array is"},
    {"a int[4294967297]", "an array is"},
    {"a@0 int", "a tag is"},
    {"a@-1 int", "a tag is"},
    {"a@2147483648 int", "a tag is"},
    {"a@18446744073709551617 int", "a tag is"},
    {"a@2 int\nb int", "line 2: tag 2 (by position) is repeated from column 1"},
    {"a int\n\"a\" bool", "line 2: the name is repeated from column 1: a"},
    {"\"a int", "no closing quote"},
    {"\"a\\", "bad escape"},
    {"\"a\\q\" int", "bad escape"},
    {"\"\\u0000\" int", "bad escape"},
    {"\"\\u12\" int", "bad escape"},
    {"\"\\ud83d\" int", "bad escape"},
    {"\"\\ude00\\ude00\" int", "bad escape"},
    {"caf\xE9 int", "not UTF-8"},
    {"a decimal", "a decimal is decimal(P,S)"},
    {"a decimal(5)", "a decimal is"},
    {"a decimal(5,)", "a decimal is"},
    {"a decimal(0,0)", "a decimal is"},
    {"a decimal(2,3)", "a decimal is"},
    {"a decimal(77,0)", "a decimal is"},
    {"a decimal(261,0)", "a decimal is"},
    {"a int(5,2)", "follows the type"},
    {"a bytes[]", "no arrays of bytes"},
    {"a int\n@primary a", "line 2: a tag is a number from 1 to 2147483647; a constraint is"},
    {"a int\n@unique b", "line 2: the schema has no column \"b\""},
    {"a int\n@unique c1", "no column"},
    {"a int\n@unique", "no column"},
    {"a int\nb int\n@index a b", "commas part"},
    {"a int[]\n@index a", "an array cannot be a key"},
    {"a int\n@index a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a", "at most 16"},
    {"a int\n@ref a items", "`@ref column table.column`"},
    {"a int\n@ref a items.", "names a table and a column"},
    {"a int\nb int\n@ref a,b items.id", "a reference has one"},
};

START_TEST(mistakes_are_named)
{
    tcb_schema *schema;
    assert_fails(parse(mistakes[_i].text, &schema), TCB_ERR_SCHEMA, mistakes[_i].message);
    ck_assert_ptr_null(schema);
}
END_TEST

START_TEST(constraints_are_parsed)
{
    tcb_schema *schema;
    assert_ok(parse("@UNIQUE id # above its column\n"
                    "id@4 bytes?\n\"a,b\" Decimal ( 9 , 2 )\n@7 int[]\n"
                    "@index \"a,b\" , id\n@unique id\n@ref c7 \"v1.items\".stats.id\n",
                    &schema));
    assert_field(schema, 0, "id", 4, "bytes?");
    assert_field(schema, 1, "a,b", 2, "decimal(9,2)");
    size_t count;
    const tcb_constraint *found = tcb_schema_constraints(schema, &count);
    ck_assert_uint_eq(count, 3);
    require(found[0].kind == TCB_CONSTRAINT_UNIQUE && found[0].count == 1 && *found[0].tags == 4);
    require(found[1].kind == TCB_CONSTRAINT_INDEX && found[1].count == 2 && !found[1].table);
    require(found[1].tags[0] == 2 && found[1].tags[1] == 4);
    require(found[2].kind == TCB_CONSTRAINT_REF && *found[2].tags == 7);
    ck_assert_str_eq(found[2].table, "v1.items");
    ck_assert_str_eq(found[2].column, "stats.id");

    tcb_schema *copy;
    const tcb_field *fields = tcb_schema_fields(schema);
    assert_fails(tcb_schema_create_constrained(fields, 2, found, 3, NULL, &copy, &test_error),
                 TCB_ERR_SCHEMA, "tag, 7");
    assert_ok(tcb_schema_create_constrained(fields, 3, found, 3, NULL, &copy, &test_error));
    tcb_schema_free(schema);
    ck_assert_str_eq(tcb_schema_constraints(copy, &count)[2].column, "stats.id");
    tcb_schema_free(copy);
}
END_TEST

START_TEST(fields_are_checked_and_copied)
{
    char name[] = "id";
    tcb_field fields[] = {{name, 0, {.element = TCB_INT}}, {NULL, 9, {.element = TCB_BOOL}}};
    tcb_schema *schema;
    assert_ok(tcb_schema_create(fields, 2, NULL, &schema, &test_error));
    name[0] = 'x';
    assert_field(schema, 0, "id", 1, "int");
    assert_field(schema, 1, NULL, 9, "bool");
    tcb_schema_free(schema);

    const tcb_field wrong[] = {
        {"b", -1, {.element = TCB_INT}},
        {"b", 1, {.element = TCB_INT}},
        {"xd", 2, {.element = TCB_INT}},
        {"\xFF", 2, {.element = TCB_INT}},
        {"b", 2, {.element = TCB_UNKNOWN}},
        {"b", 2, {.element = TCB_INT, .logical = TCB_DATETIME}},
        {"b", 2, {.element = TCB_INT, .fixed_length = 2}},
        {"b", 2, {.element = TCB_BIGINT, .scale = 2}},
        {"b", 2, {.element = TCB_BIGINT, .logical = TCB_DATETIME, .zone = "UTC"}},
        {"b", 2, {.element = TCB_INT, .origin = "\xFF"}},
    };
    for (size_t i = 0; i < TCB_COUNT_OF(wrong); i++) {
        fields[1] = wrong[i];
        assert_fails(tcb_schema_create(fields, 2, NULL, &schema, &test_error), TCB_ERR_SCHEMA,
                     "column 2: ");
    }
}
END_TEST

START_TEST(the_column_limit_is_exact)
{
    enum { LINE_SIZE = sizeof "c000000 int\n" - 1 };
    size_t size = (size_t)TCB_MAX_DESCRIPTORS * LINE_SIZE;
    char *text = malloc(size + LINE_SIZE + 1);
    ck_assert_ptr_nonnull(text);
    for (size_t i = 0; i <= TCB_MAX_DESCRIPTORS; i++)
        (void)snprintf(text + i * LINE_SIZE, LINE_SIZE + 1, "c%06zu int\n", i);
    tcb_schema *schema;
    assert_ok(tcb_schema_parse(text, size, NULL, &schema, &test_error));
    assert_field(schema, TCB_MAX_DESCRIPTORS - 1, "c131071", TCB_MAX_DESCRIPTORS, "int");
    tcb_schema_free(schema);
    assert_fails(parse(text, &schema), TCB_ERR_LIMIT, "limit of 131072 columns");
    free(text);
}
END_TEST

START_TEST(loading_reports_what_is_wrong)
{
    tcb_schema *schema;
    assert_fails(tcb_schema_load("no/such.schema", NULL, &schema, &test_error), TCB_ERR_IO, "No");
    assert_ok(tcb_schema_load("/dev/null", NULL, &schema, &test_error));
    ck_assert_uint_eq(tcb_schema_count(schema), 0);
    tcb_schema_free(schema);
}
END_TEST

/* Damaged texts in exactly sized memory, with allocations failing at random. */
START_TEST(any_text_is_parsed_or_refused_without_a_leak)
{
    static const char whole[] =
        "a@1 int\n\"b\\u00e9\\ud83d\\ude00\"\"\"@2 string?[3]? # c\r\nd uuid";
    test_random random = test_random_start(1);
    size_t parsed = 0;
    for (int round = 0; round < 20000; round++) {
        size_t size = 1 + test_random_below(&random, sizeof whole - 1);
        char *text = malloc(size);
        require(text);
        memcpy(text, whole, size);
        text[test_random_below(&random, size)] = whole[test_random_below(&random, sizeof whole)];
        test_allocations allocations = {.refused = test_random_below(&random, 6)};
        tcb_allocator allocator = test_counting_allocator(&allocations);
        tcb_schema *schema;
        tcb_status status = tcb_schema_parse(text, size, &allocator, &schema, NULL);
        require(status == TCB_OK || status == TCB_ERR_SCHEMA || status == TCB_ERR_MEMORY);
        parsed += status == TCB_OK;
        tcb_schema_free(schema);
        require(allocations.held == 0);
        free(text);
    }
    ck_assert_uint_gt(parsed, 0);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("schema");
    tcase_add_loop_test(tests, spellings_give_one_schema, 0, TCB_COUNT_OF(spellings));
    tcase_add_loop_test(tests, every_type_reads_back, 0, TCB_COUNT_OF(element_names));
    tcase_add_loop_test(tests, names_are_spelled_out, 0, TCB_COUNT_OF(names));
    tcase_add_loop_test(tests, mistakes_are_named, 0, TCB_COUNT_OF(mistakes));
    tcase_add_test(tests, constraints_are_parsed);
    tcase_add_test(tests, fields_are_checked_and_copied);
    tcase_add_test(tests, the_column_limit_is_exact);
    tcase_add_test(tests, loading_reports_what_is_wrong);
    tcase_add_test(tests, any_text_is_parsed_or_refused_without_a_leak);
    Suite *suite = suite_create("schema");
    suite_add_tcase(suite, tests);
    return suite;
}
