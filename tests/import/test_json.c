/* The JSON parser against Jansson, on texts that are valid or nearly so. */
#include <jansson.h>
#include <stdlib.h>

#include "cli/report.h"
#include "support/test.h"
#include "text/json.h"
#include "text/slice.h"

static bool is_same_scalar(json_node value, const json_t *right)
{
    if (json_is_string(right))
        return value.kind == NODE_STRING &&
               texts_equal(value.text,
                           (tcb_string){json_string_value(right), json_string_length(right)});
    if (json_is_null(right))
        return value.kind == NODE_NULL;
    json_t *word = json_loadb(value.text.data, value.text.size,
                              JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    bool same = value.kind == NODE_WORD && json_equal(word, right);
    json_decref(word);
    return same;
}

/* NOLINTNEXTLINE(misc-no-recursion): both parsers limit the depth. */
static bool is_same_tree(const json_node *node, json_t *right)
{
    bool is_object = json_is_object(right);
    if (!is_object && !json_is_array(right))
        return is_same_scalar(*node, right);
    bool same = node->kind == (is_object ? NODE_OBJECT : NODE_ARRAY) &&
                node->length == (is_object ? json_object_size(right) : json_array_size(right));
    const json_node *inner = node + 1;
    for (size_t i = 0; same && i < node->length; i++, inner = node_after(inner))
        same = is_same_tree(inner, is_object
                                       ? json_object_getn(right, inner->name.data, inner->name.size)
                                       : json_array_get(right, i));
    return same && inner == node_after(node);
}

/* Returns whether it is valid. The copy lets a sanitizer see any read past the end. */
static bool compare_with_jansson(json_tree *tree, const char *text, size_t size)
{
    char *copy = memcpy(allocate(size, 1), text, size);
    json_error_t error;
    json_t *right = json_loadb(
        copy, size, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    bool valid = parse_json_array(tree, (tcb_string){copy, size});
    enum json_error_code code = right ? json_error_unknown : json_error_code(&error);
    bool is_left_to_caller = code == json_error_duplicate_key ||
                             code == json_error_null_byte_in_key ||
                             code == json_error_numeric_overflow;
    if (!is_left_to_caller &&
        (valid != (right != NULL) || (valid && !is_same_tree(tree->nodes, right))))
        ck_abort_msg("Jansson differs on %.*s", (int)size, text);
    json_decref(right);
    free(copy);
    return valid;
}

START_TEST(json_is_read_as_jansson_reads_it)
{
    static const char *const samples[] = {
        "[0,-0,10,-1.50,2e5,3E+10,4.0e-2,12345678901234567890]",
        "[ true ,\tfalse,\r\nnull,[],{},[[1],[2,[3]]] ]",
        "[{\"a\":1,\"b\" : {\"c\":[null]},\"\":\"\",\"\\u0064\":\"a string of several words\"}]",
        "[\"\\\"\\\\\\/\\b\\f\\n\\r\\t\",\"x\\u0000\\u007f\\u0080\\u07FF\\u0800\\uffff\"]",
        "[\"\\ud83d\\ude42\\uD800\\uDC00\\udbff\\udfff\\ud7ff\\ue000 and then more\"]"};
    static const char damage[] = "\"\\,:[]{}\n\x1F\x7F 019-+.eEudcfn/";
    test_random random = test_random_start(40);
    json_tree tree = {0};
    size_t refused = 0;
    for (size_t i = 0; i < 40000; i++) {
        char text[128];
        size_t size = (size_t)(stpcpy(text, samples[i % COUNT_OF(samples)]) - text);
        for (size_t hits = i % 3; hits > 0; hits--) {
            size_t at = 1 + test_random_below(&random, size - 2);
            if (test_random_below(&random, 3))
                text[at] = damage[test_random_below(&random, sizeof damage - 1)];
            else
                memmove(text + at, text + at + 1, --size - at);
        }
        bool valid = compare_with_jansson(&tree, text, size);
        require(valid || i % 3);
        refused += !valid;
    }
    require(refused > 10000);
    free_json_tree(&tree);
}
END_TEST

START_TEST(nesting_has_a_limit)
{
    char text[2 * 257];
    memset(text, '[', 257);
    memset(text + 257, ']', 257);
    json_tree tree = {0};
    require(parse_json_array(&tree, (tcb_string){text + 1, sizeof text - 2}));
    require(!parse_json_array(&tree, (tcb_string){text, sizeof text}));
    require(strstr(tree.expected, "limit"));
    free_json_tree(&tree);
}
END_TEST

Suite *test_suite(void)
{
    TCase *cases = tcase_create("syntax");
    tcase_add_test(cases, json_is_read_as_jansson_reads_it);
    tcase_add_test(cases, nesting_has_a_limit);
    Suite *suite = suite_create("json");
    suite_add_tcase(suite, cases);
    return suite;
}
