/* Legal tables and the rows that they hold. */
#include "reader/fixture.h"

/* Each pass opens the table afresh, so that another access path finds it cold. */
static void require_rows(spelling bytes, const char *rows)
{
    test_random random = test_random_start(1);
    for (int pass = 0; pass < 2 * READ_PATH_COUNT; pass++) {
        tcb_table *table = open_spelled(bytes, &(tcb_options){.accept_102 = true});
        for (size_t i = 0; pass && i < tcb_column_count(table); i++)
            require_agreement(tcb_column_at(table, i), MOST_ITEMS, &random);
        ck_assert_str_eq(printed(table), rows);
        assert_ok(tcb_verify(table, &test_error));
        tcb_close(table);
    }
    free(bytes.data);
}

START_TEST(the_worked_file_of_version_106)
{
    spelling bytes = {0};
    spell(&bytes, "x54434200 x6a000000 x0000 x00*12 x00*16 x54434200 x0804 "
                  "x0202040203000000 x0496000619000000 "
                  "x020602 "
                  "x1800af0f x026102620263 x0261000263 x0002620263 x0261000263");
    ck_assert_uint_eq(bytes.size, 88);
    require_rows(bytes, "1 2 3 4 | ['a','b','c'] ['a',null,'c'] [null,'b','c'] ['a','','c']");
}
END_TEST

START_TEST(the_worked_file_of_version_103)
{
    require_rows(spell_table(103, 3,
                             "(x46 1) RAW: x01 x0a6669727374 x00 x00 |"
                             "(x41 1) RAW: x01 x010000 |"
                             "(x62 0) RAW: x01 x04 x0a000000 x14000000 x00 x00"),
                 "'first' null null | true null null | [10,20] null null");
}
END_TEST

static const struct {
    uint32_t version;
    size_t rows;
    const char *columns;
    const char *printed;
} tables[] = {
    /* Every element in its RAW form. */
    {106, 3, "enum RAW: 0 -1 MOST", "0 -1 2147483647"},
    {106, 9, "bool RAW: x00 x01 x07 x80 xff x00 x00 x10 x80",
     "false true true true true false false true true"},
    {106, 2, "int RAW: i-2147483648 i7", "-2147483648 7"},
    {106, 2, "bigint RAW: l-9223372036854775808 l7", "-9223372036854775808 7"},
    {106, 3, "float RAW: f1.5 f-0 finf | double RAW: d0.1 d-inf d1e300",
     "1.5 -0 inf | 0.1 -inf 1e+300"},
    {106, 4, "string RAW: '' 'é' 3 x610062 '\U0001F600'", "'' 'é' 'a\\0b' '\U0001F600'"},
    {106, 1, "uuid RAW: x33221100 x5544 x7766 x8899aabbccddeeff",
     "00112233445566778899aabbccddeeff"},

    /* Integers. Counters may be longer than needed, and differences wrap. */
    {106, 3, "int VARINT: x828000 x8480808000 -2147483648", "1 2 -2147483648"},
    {106, 3, "int DELTA: MOST 1 -1", "2147483647 -2147483648 2147483647"},
    {106, 4, "int RLE: 3 7 1 -7 | enum RLE: 4 2", "7 7 7 -7 | 2 2 2 2"},
    {106, 3, "int RLE: x8480808000 x8280808000 x8200 x8400", "1 1 2"},
    {106, 3, "bool RLE: 1 0 1 256 1 -1", "false true true"},
    {106, 5, "int DELTA_RLE: 2147483646 3 1 1 0",
     "2147483646 2147483647 -2147483648 -2147483647 -2147483647"},
    {106, 1, "int DELTA_RLE: 5 | int DELTA: 5", "5 | 5"},

    /* BITPACK sums in 64 bits, then cuts to 32 unless the element is a bigint. */
    {106, 3, "int BITPACK: x03 -2 RAW xd1 xff", "-1 0 5"},
    {106, 2, "int BITPACK: x28 4294967296 RAW x0100000001 xffffffffff", "1 -1"},
    {106, 2, "bigint BITPACK: x40 1 RAW l9223372036854775807 l-1", "-9223372036854775808 0"},
    {106, 2, "bigint BITPACK: x3f 0 RAW l-1 l-1", "9223372036854775807 9223372036854775807"},
    {106, 3, "bool BITPACK: x28 0 RAW x0000000001 x0001000000 x0000000000", "false true false"},
    {106, 2, "enum BITPACK: x08 0 VARINT 255 1 | enum BITPACK: x08 0 DELTA 9 -9", "255 1 | 9 0"},
    {106, 3, "int BITPACK: x08 1 RLE 3 255 | int BITPACK: x08 0 DELTA_RLE 1 2 1",
     "256 256 256 | 1 2 3"},

    /* WHOLE rounds to the nearest, ties to even. */
    {106, 3, "float WHOLE: VARINT 16777217 16777219 MOST", "16777216 16777220 2147483648"},
    {106, 2, "double WHOLE: DELTA MOST 1 | double WHOLE: RLE 2 -3 | float WHOLE: DELTA_RLE 1 1 1",
     "2147483647 -2147483648 | -3 -3 | 1 2"},

    /* Dictionaries need not be sorted, distinct or all in use. */
    {106, 3, "bigint DICT: 3 l5 l-5 l0  1 0 1 | float DICT_RLE: 2 f0 f-0  2 1 1 0",
     "-5 5 -5 | -0 -0 0"},
    {106, 2, "double DICT: 1 d2.5  0 0 | string DICT_RLE: 2 'x' ''  1 1 1 0", "2.5 2.5 | '' 'x'"},
    {106, 3, "string DICT_FRONT: 3  0 'b'  0 'a'  0 'b'  0 1 2", "'b' 'a' 'b'"},
    {106, 3, "string DICT_FRONT_RLE: 3  0 'abc'  3 ''  1 'x'  1 1 2 2", "'abc' 'ax' 'ax'"},
    /* A shared prefix, or a segment, may cut a character. */
    {106, 2, "string DICT_FRONT: 2  0 'é'  1 1 xa8  0 1", "'é' 'è'"},
    {106, 3, "string DICT_SEG: 3  0 1 xc3  0 1 xa9  0 '_'   3  2 0 1  0  3 2 2 2   0 1 2",
     "'é' '' '___'"},
    {106, 2, "string DICT_SEG_RLE: 2  0 'ab'  1 'c'   1  2 1 0   2 0", "'acab' 'acab'"},
    {106, 1, "string DICT_SEG: 0   1  0   0", "''"},

    /* Only the bitmap tells what is absent, and its padding is ignored. */
    {106, 3, "int? VARINT: RAW xfd  1 99 3", "1 null 3"},
    {106, 2, "string? DICT: VARINT 2  1 'a'  0 0 | string? RAW: DELTA 1  '' 'b'",
     "null 'a' | '' null"},
    {106, 9, "bool? RLE: RLE 1 254 1 1  9 1 | bool? RLE: DELTA_RLE 1 1 -1  9 0",
     "null true true true true true true true true | "
     "false null null null null null null null null"},
    {106, 2, "uuid? RAW: RAW x01  x00*16 xff*16", "00000000000000000000000000000000 null"},

    /* null, [], [null] and [0] stay apart in every layout. */
    {106, 4, "int?[]? RAW: RAW x0e  2 RAW x02  0  0  1 i0  1 i0", "null [] [null] [0]"},
    {106, 4, "int?[]? ARRAY: RAW x0e  2 RAW x02  VARINT RAW 0 0 1 1  0 0", "null [] [null] [0]"},
    {107, 4, "int?[]? ARRAY: RLE 1 14  2 VARINT 2  RLE RLE 2 0 2 1  2 0", "null [] [null] [0]"},
    {106, 3, "string?[1]? RAW: RAW x06  3 RAW x04  '' '' ''", "null [null] ['']"},

    /* An absent row's stored length still counts toward the elements and their bits. */
    {106, 2, "enum?[]? RAW: RAW x02  3 RAW x05  1 9  2 7 8", "null [null,8]"},
    {106, 2, "int[2]? ARRAY: RAW x02  DELTA_RLE 1 3 1", "null [3,4]"},
    {106, 3, "string[] ARRAY: DICT_FRONT RAW 2 0 0  2 0 'a' 1 'b'  1 0", "['ab','a'] [] []"},
    {106, 1, "double[2] ARRAY: WHOLE VARINT 1 2 | bool[] ARRAY: BITPACK RLE 1 3 x01 0 RAW x05",
     "[1,2] | [true,false,true]"},
    {106, 2, "uuid[] RAW: 0 1 x00*15 x01 | bigint[2] RAW: l1 l2 l3 l4",
     "[] [00000000000000000000000000000001] | [1,2] [3,4]"},

    /* With no values, what comes before them is still there. */
    {106, 0, "", ""},
    {106, 7, "", ""},
    {106, 0,
     "int DELTA: | int DELTA_RLE: | int? RAW: RLE | string RAW: | uuid[] RAW:", " |  |  |  | "},
    {106, 0, "string DICT: 1 'a' | double WHOLE: RLE | int BITPACK: x01 0 DELTA_RLE", " |  | "},
    {106, 2, "string?[] ARRAY: 0 RAW  DICT_SEG RLE 2 0  0 0", "[] []"},

    /* The other versions. */
    {102, 2, "int DELTA: 1 1 | string[] RAW: 1 'a' 0 | enum[2] RAW: 1 2 3 4",
     "1 2 | ['a'] [] | [1,2] [3,4]"},
    {103, 2, "string? DICT_FRONT_RLE: x02  1 0 'a'  2 0", "null 'a'"},
    {107, 2, "int VARINT: 1 2 | int[] RAW: 1 i5 0", "1 2 | [5] []"},
};

START_TEST(a_table_gives_its_rows)
{
    require_rows(spell_table(tables[_i].version, tables[_i].rows, tables[_i].columns),
                 tables[_i].printed);
}
END_TEST

START_TEST(tags_identify_columns_and_extensions_are_hidden)
{
    spelling bytes = {0};
    spell(&bytes, HEADER_106 "1 4  MOST x06 xff 1 i1  0x7FFF0000 x02 VARINT 1 i1  "
                             "300 x02 VARINT 1 i1  2 x02 VARINT 1 i1  x3f 10 20 30");
    tcb_table *table = open_spelled(bytes, NULL);
    ck_assert_ptr_eq(tcb_column_by_tag(table, 0x7FFF0000), tcb_column_at(table, 0));
    ck_assert_ptr_eq(tcb_column_by_tag(table, 300), tcb_column_by_name(table, "c300"));
    ck_assert_int_eq(tcb_column_tag(tcb_column_at(table, 2)), 2);
    require(!tcb_column_by_tag(table, INT32_MAX) && !tcb_column_by_tag(table, 1));
    require(!tcb_column_at(table, 3) && !tcb_column_by_name(table, "c1"));
    ck_assert_uint_eq(tcb_table_describe(table).extension_bytes, 1);
    tcb_close(table);
    require_rows(bytes, "10 | 20 | 30");
}
END_TEST

START_TEST(a_nonce_and_a_mac_are_ignored_without_keys)
{
    spelling bytes = {0};
    spell(&bytes, "x54434200 i106 x0000 xab*12 xcd*16 x54434200 1 1  1 x02 VARINT 1 i1  7");
    require_rows(bytes, "7");
}
END_TEST

TCase *good_case(void)
{
    TCase *tests = tcase_create("good");
    tcase_add_test(tests, the_worked_file_of_version_106);
    tcase_add_test(tests, the_worked_file_of_version_103);
    tcase_add_loop_test(tests, a_table_gives_its_rows, 0, TCB_COUNT_OF(tables));
    tcase_add_test(tests, tags_identify_columns_and_extensions_are_hidden);
    tcase_add_test(tests, a_nonce_and_a_mac_are_ignored_without_keys);
    return tests;
}
