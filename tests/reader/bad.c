/* Tables that are malformed or from a later format, with the error that each must give. */
#include <stdio.h>

#include "reader/fixture.h"

#define UNSUPPORTED TCB_ERR_UNSUPPORTED
#define CORRUPT TCB_ERR_CORRUPT

/* The message must be `words`, after the column and before the marked offset. */
static void require_error(spelling bytes, tcb_status status, int32_t tag, const char *words)
{
    char column[32] = "", place[32] = "", message[sizeof test_error.message];
    if (tag)
        (void)snprintf(column, sizeof column, "column %d: ", (int)tag);
    if (bytes.marked)
        (void)snprintf(place, sizeof place, " at byte %zu", bytes.mark);
    (void)snprintf(message, sizeof message, "%s%s%s", column, words, place);
    ck_assert_str_eq(test_error.message, message);
    ck_assert_int_eq(test_error.status, status);
    ck_assert_int_eq(test_error.tag, tag);
    ck_assert_uint_eq(test_error.offset, bytes.marked ? bytes.mark : TCB_NO_OFFSET);
}

#define SEAL_AFTER_FLAGS "x00*28 x54434200 0 0"
#define ONE_INT "1 x02 VARINT 1 i1 "

static const struct {
    const char *bytes;
    tcb_status status;
    int32_t tag;
    const char *words;
} files[] = {
    {"", TCB_ERR_NOT_TCB, 0, "not a TCB file"},
    {"x544342", TCB_ERR_NOT_TCB, 0, "not a TCB file"},
    {"'id,name'", TCB_ERR_NOT_TCB, 0, "not a TCB file"},
    {"i99 x00 0 0", TCB_ERR_NOT_TCB, 0, "not a TCB file"},
    {"i200 x00 0 0", TCB_ERR_NOT_TCB, 0, "not a TCB file"},

    {"i102 x00 0 0", UNSUPPORTED, 0,
     "table format version 102 is not supported (expected 103); read it with --accept-102 (the "
     "accept_102 option), or upgrade it with tcb convert"},
    {"i100", UNSUPPORTED, 0, "table format version 100 is not supported (expected 103)"},
    {"i104 x00 0 0", UNSUPPORTED, 0, "table format version 104 is not supported (expected 103)"},
    {"i106 x00 0 0", UNSUPPORTED, 0, "table format version 106 is not supported (expected 103)"},
    {"i199 x00 0 0", UNSUPPORTED, 0, "table format version 199 is not supported (expected 103)"},
    {"x54434200 i102 x0000 " SEAL_AFTER_FLAGS, UNSUPPORTED, 0,
     "table format version 102 is not supported (expected 106)"},
    {"x54434200 i103 x0000 " SEAL_AFTER_FLAGS, UNSUPPORTED, 0,
     "table format version 103 is not supported (expected 106)"},
    {"x54434200 i105 x0000 " SEAL_AFTER_FLAGS, UNSUPPORTED, 0,
     "table format version 105 is not supported (expected 106)"},
    {"x54434200 i108 x0000 " SEAL_AFTER_FLAGS, UNSUPPORTED, 0,
     "table format version 108 is not supported (expected 106)"},

    {"i103 ^ x01 0 0", UNSUPPORTED, 0, "unknown header flags 0x01"},
    {"x54434200 i106 ^ x0200 " SEAL_AFTER_FLAGS, UNSUPPORTED, 0, "unknown header flags 0x02"},
    {"x54434200 i106 x00 ^ x01 " SEAL_AFTER_FLAGS, UNSUPPORTED, 0,
     "cipher 1 is not supported in an unencrypted file"},
    {"x54434200 i106 x01 ^ x02 " SEAL_AFTER_FLAGS, UNSUPPORTED, 0,
     "cipher 2 is not supported in an encrypted file"},
    {"x54434200 i106 x00*30 ^ x58434200 0 0", CORRUPT, 0, "the header's key check is damaged"},
    {"x54434200 ^ x6a00", CORRUPT, 0, "data ends early"},
    {HEADER_106 "0 ^", CORRUPT, 0, "data ends early"},
    {HEADER_106 "^ -1 0", CORRUPT, 0, "a count or length is negative"},
    {HEADER_106 "0 ^ -1", CORRUPT, 0, "a count or length is negative"},
    {HEADER_106 "^ 2147483648 0", CORRUPT, 0, "a varint is unfinished or too large"},

    {HEADER_106 "1 2 ^ " ONE_INT "7", CORRUPT, 0, "the file is too short for the 2 descriptors"},
    {HEADER_106 "1 1 ^ 0 x02 VARINT 1 i1 7", CORRUPT, 0, "column tag 0 is below 1"},
    {HEADER_106 "1 1  1 x02 VARINT ^ -1 i1 7", CORRUPT, 0, "a count or length is negative"},
    {HEADER_106 "1 2 " ONE_INT ONE_INT "7 ^ 8", CORRUPT, 1,
     "its tag is used twice, once for the block"},
    {HEADER_106 "1 1 " ONE_INT "^", CORRUPT, 0,
     "the block lengths call for 53 bytes, but the file is cut short"},
    {HEADER_106 "1 1 " ONE_INT "7 ^ 8", CORRUPT, 0,
     "the block lengths call for 53 bytes, but the file goes on"},
    {HEADER_106 "1 1 ^ 5 x02 RAW 1 i0x80000000", CORRUPT, 5,
     "the block's length is over the format's limit of 2^31 - 1 bytes"},
    {HEADER_106 "5 1  9 x02 RAW 1 i4 ^ i0", CORRUPT, 9, "5 rows cannot fit in the RAW block"},
};

START_TEST(opening_refuses_a_file)
{
    spelling bytes = {0};
    spell(&bytes, files[_i].bytes);
    tcb_table *table;
    assert_status(tcb_open_memory(bytes.data, bytes.size, NULL, &table, NULL), files[_i].status);
    assert_status(tcb_open_memory(bytes.data, bytes.size, NULL, &table, &test_error),
                  files[_i].status);
    ck_assert_ptr_null(table);
    require_error(bytes, files[_i].status, files[_i].tag, files[_i].words);
    free(bytes.data);
}
END_TEST

typedef struct bad_column {
    uint32_t version;
    size_t rows;
    const char *column;
    const char *words;
} bad_column;

#define ENDS_EARLY "data ends early"
#define BAD_VARINT "a varint is unfinished or too large"
#define NEGATIVE "a count or length is negative"
#define GOES_ON "the block goes on after its last value"
#define NOT_UTF8 "a string is not UTF-8"
#define BAD_ENTRY "a string is not UTF-8, among the entries that start"
#define BAD_CODE "an index is outside the dictionary, among the values that start"
#define NO_SEGMENT "an index is outside the list of segments"
#define BAD_BYTE "an encoded byte is outside 0-255, among the values that start"
#define TOO_MANY "the arrays are over the format's limit of 2^31 - 1 elements"
#define BAD_LENGTH                                                                                 \
    "an array length is negative or passes the format's limit of 2^31 - 1 elements, among the "    \
    "values that start"

static const bad_column malformed[] = {
    {106, 2, "int RAW: ^ i1 x0000", ENDS_EARLY},
    {106, 1, "int RAW: i1 ^ x00", GOES_ON},
    {106, 0, "uuid RAW: ^ x00", GOES_ON},
    {106, 1, "int VARINT: ^ x808080808000", BAD_VARINT},
    {106, 1, "int VARINT: ^ xffffffff1f", BAD_VARINT},
    {106, 2, "enum RAW: 1 ^ x80", BAD_VARINT},
    {106, 2, "int DELTA: 300 ^", ENDS_EARLY},
    {106, 3, "int DELTA: ^ 1 2", "there are too few bytes for the varints"},
    {106, 2, "int VARINT: 1 2 ^ 3", GOES_ON},
    {106, 400, "int VARINT: 1*200 ^ xffffffff1f 1*199", BAD_VARINT},

    {106, 3, "int RLE: ^ 0 1  3 1", "a run length is below 1"},
    {106, 3, "bool RLE: 1 1  ^ -2 1", "a run length is below 1"},
    {106, 3, "int RLE: ^ 4 1", "a run goes past the last value"},
    {106, 3, "int RLE: ^ MOST 1  MOST 1  5 1", "a run goes past the last value"},
    {106, 3, "int RLE: 2 1 ^", ENDS_EARLY},
    {106, 3, "int RLE: 3 ^", ENDS_EARLY},
    {106, 3, "int RLE: 3 1 ^ 1 1", GOES_ON},
    {106, 3, "int DELTA_RLE: 1 ^ 3 1", "a run goes past the last value"},
    {106, 1, "int DELTA_RLE: ^", ENDS_EARLY},
    {106, 0, "int DELTA_RLE: ^ 1", GOES_ON},

    {106, 1, "string RAW: 9 ^ x616263", "a string goes past the end of its block"},
    {106, 1, "string RAW: ^ -1", NEGATIVE},
    {106, 2, "string RAW: 'a' 2 ^ xc328", NOT_UTF8},
    {106, 1, "string RAW: 3 ^ xeda080", NOT_UTF8},
    {106, 1, "string RAW: 2 ^ xc080", NOT_UTF8},
    {106, 1, "string RAW: 4 ^ xf4908080", NOT_UTF8},
    /* The next length would finish the character, if the two were checked as one. */
    {106, 2, "string RAW: 1 ^ xc3 64 x61*64", NOT_UTF8},
    {106, 1, "string RAW: 'a' ^ 'b'", GOES_ON},

    {106, 1, "string DICT: 1 'a' ^ 1", BAD_CODE},
    {106, 1, "bigint DICT: 1 l0 ^ -1", BAD_CODE},
    {106, 2, "float DICT_RLE: 1 f0 ^ 2 1", BAD_CODE},
    {106, 1, "double DICT: 0 ^ 0", BAD_CODE},
    {106, 1, "string DICT: ^ MOST 'a' 0", "a dictionary has more entries than bytes"},
    {106, 1, "bigint DICT: 2 ^ l0 0", ENDS_EARLY},
    {106, 1, "string DICT: 2 'a' 1 ^ xff 0", NOT_UTF8},
    {106, 1, "string DICT_FRONT: 2  0 'a'  2 ^ '' 0",
     "a shared prefix is longer than the entry before it"},
    {106, 1, "string DICT_FRONT: 1  1 ^ 'a' 0",
     "a shared prefix is longer than the entry before it"},
    {106, 1, "string DICT_FRONT: 2 ^ 0 'é'  1 ''  1", BAD_ENTRY},
    {106, 1, "string DICT_FRONT: 2 ^ 0 1 xc3  0 1 xa9  0", BAD_ENTRY},
    {106, 1, "string DICT_SEG: 1 0 'a'  1 1 ^ 1  0", NO_SEGMENT},
    {106, 1, "string DICT_SEG: 1 0 'a'  1 2 0 ^ 2  0", NO_SEGMENT},
    {106, 1, "string DICT_SEG: 0  1 1 ^ 0  0", NO_SEGMENT},
    {106, 1, "string DICT_SEG: 1 0 'a'  1 ^ -1 0  0", NEGATIVE},
    {106, 1, "string DICT_SEG: 1 0 'a'  1 3 0 0 ^", ENDS_EARLY},
    {106, 1, "string DICT_SEG_RLE: 1 0 1 xc3  1 ^ 1 0  1 0", BAD_ENTRY},

    {106, 1, "int BITPACK: ^ x00 0 RAW", "bit width 0 is outside 1-64"},
    {106, 1, "bigint BITPACK: ^ x41 0 RAW x00*9", "bit width 65 is outside 1-64"},
    {106, 1, "int BITPACK: x01 ^ xff*9 x02 RAW x00", BAD_VARINT},
    {106, 9, "int BITPACK: x01 0 RAW ^ x00", ENDS_EARLY},
    {106, 8, "int BITPACK: x01 0 RAW x00 ^ x00", GOES_ON},
    {106, 1, "int BITPACK: x08 0 RLE 1 0 ^ 1 0", GOES_ON},
    {106, 1, "int BITPACK: x08 0 VARINT ^ -1", BAD_BYTE},
    {106, 1, "int BITPACK: x08 0 ^ DICT 1 i0 0", "encoding 5 is not allowed for a byte stream"},
    {106, 1, "double WHOLE: ^ RAW i0", "encoding 0 is not allowed for whole numbers"},

    {106, 3, "int? VARINT: VARINT ^ 256  1 2 3", BAD_BYTE},
    {106, 24, "int? RLE: DELTA_RLE 0 ^ 2 -2147483648  24 0", BAD_BYTE},
    {106, 3, "int? VARINT: ^ DICT x07  1 2 3", "encoding 5 is not allowed for a byte stream"},
    {106, 9, "int? RLE: RAW ^ xff", ENDS_EARLY},
    {103, 9, "int? RLE: ^ xff", ENDS_EARLY},
    {106, 1, "int? VARINT: RAW x00 ^ x80", BAD_VARINT},

    {106, 1, "enum?[2] RAW: 3 RAW x07 ^ 1 2",
     "the element bitmap has 3 bits for the 2 elements that start"},
    {106, 1, "enum?[] RAW: 1 RAW x01 ^ 2 1 2",
     "the element bitmap has 1 bits for the 2 elements that start"},
    {106, 1, "enum?[] RAW: ^ -1 RAW 0", NEGATIVE},
    {106, 1, "enum[] RAW: ^ -1", NEGATIVE},
    {106, 1, "int[] RAW: 2 ^ i1", ENDS_EARLY},
    {106, 1, "enum[] RAW: 3 1 2 ^", ENDS_EARLY},
    {106, 2, "int[] RAW: 1 i1 0 ^ 0", GOES_ON},
    {106, 1, "string[] RAW: 1 1 ^ xff", NOT_UTF8},
    {106, 2, "bool[] RAW: 1 x01 MOST ^", TOO_MANY},
    {106, 1, "int[1] ARRAY: ^ ARRAY VARINT 0",
     "encoding 9 is not allowed for these array elements"},
    {106, 1, "enum[1] ARRAY: ^ DELTA 0", "encoding 2 is not allowed for these array elements"},
    {106, 1, "int[] ARRAY: VARINT ^ VARINT 1 0", "encoding 1 is not allowed for array lengths"},
    {106, 2, "int[] ARRAY: VARINT RAW ^ 2 -1  0", BAD_LENGTH},
    {106, 2, "int[] ARRAY: RLE RAW ^ MOST 1  MOST 0 1 0", BAD_LENGTH},
    {106, 65536, "int[] ARRAY: RLE RLE 65536 65536 ^", BAD_LENGTH},
    {106, 65536, "int[65536] ARRAY: RLE ^", TOO_MANY},
    {106, 2, "int[] ARRAY: VARINT RAW 1 0  7 ^ 8", GOES_ON},
    {106, 1, "int[] ARRAY: VARINT RAW 0 ^ 8", GOES_ON},
};

#define NO_TYPE(wire, count, version)                                                              \
    "wire " #wire " with count " #count " is not a type of version " #version ", for the block"
#define NO_ENCODING(number, type, version)                                                         \
    "encoding " #number " is not defined for " type " in version " #version ", for the block"

static const bad_column unknown[] = {
    {106, 9, "(x08 1) RAW: ^ x00", NO_TYPE(0x08, 1, 106)},
    {106, 1, "(x32 1) RAW: ^ i0", NO_TYPE(0x32, 1, 106)},
    {106, 1, "(x02 2) RAW: ^ i0 i0", NO_TYPE(0x02, 2, 106)},
    {106, 1, "(x12 0) RAW: ^", NO_TYPE(0x12, 0, 106)},
    {106, 1, "(x22 1) RAW: ^ 0", NO_TYPE(0x22, 1, 106)},
    {106, 1, "(x82 1) RAW: ^ 1 RAW x01 i0", NO_TYPE(0x82, 1, 106)},
    {107, 1, "(x22) RAW: ^ 0", NO_TYPE(0x22, 0, 107)},
    {103, 1, "int?[] RAW: ^ 0 0", NO_TYPE(0xa2, 0, 103)},
    {102, 1, "int? RAW: ^ x01 i0", NO_TYPE(0x42, 1, 102)},
    {106, 1, "int x0e: ^ 0", NO_ENCODING(14, "int", 106)},
    {106, 1, "int xff: ^ 0", NO_ENCODING(255, "int", 106)},
    {106, 1, "enum VARINT: ^ 0", NO_ENCODING(1, "enum", 106)},
    {106, 1, "int DICT: ^ 1 i0 0", NO_ENCODING(5, "int", 106)},
    {106, 1, "bigint RLE: ^ 1 0", NO_ENCODING(3, "bigint", 106)},
    {106, 1, "int ARRAY: ^ VARINT 0", NO_ENCODING(9, "int", 106)},
    {106, 1, "int[1] VARINT: ^ 0", NO_ENCODING(1, "int[1]", 106)},
    {106, 1, "uuid[1] ARRAY: ^ RAW x00*16", NO_ENCODING(9, "uuid[1]", 106)},
    {103, 1, "int BITPACK: ^ x01 0 RAW x00", NO_ENCODING(13, "int", 103)},
    {103, 1, "int[1] ARRAY: ^ VARINT 0", NO_ENCODING(9, "int[1]", 103)},
};

/* The column stands between two good ones, which must still read. */
static void require_lone_failure(const bad_column *bad, tcb_status status)
{
    char neighbour[48], columns[256];
    (void)snprintf(neighbour, sizeof neighbour,
                   bad->rows ? "int RLE: %zu 7" : "int RLE:", bad->rows);
    (void)snprintf(columns, sizeof columns, "%s | %s | %s", neighbour, bad->column, neighbour);
    spelling bytes = spell_table(bad->version, bad->rows, columns);
    tcb_table *table = open_spelled(bytes, &(tcb_options){.accept_102 = true});
    assert_status(tcb_verify(table, &test_error), status);
    require_error(bytes, status, 2, bad->words);
    assert_status(tcb_verify_known(table, &test_error), status == CORRUPT ? CORRUPT : TCB_OK);
    require_refusal(tcb_column_by_tag(table, 2), status);
    test_random random = test_random_start(2);
    require_agreement(tcb_column_by_tag(table, 1), 500, &random);
    require_agreement(tcb_column_by_tag(table, 3), 500, &random);
    tcb_close(table);
    free(bytes.data);
}

START_TEST(a_malformed_column_fails_alone)
{
    require_lone_failure(&malformed[_i], CORRUPT);
}
END_TEST

START_TEST(an_unknown_column_is_skipped)
{
    require_lone_failure(&unknown[_i], UNSUPPORTED);
}
END_TEST

START_TEST(a_read_looks_no_further_than_it_must)
{
    tcb_table *table = table_of(300, "int VARINT: 7*299 x80 | string? DICT: RLE 38 255  1 9");
    int32_t values[299];
    size_t present;
    assert_ok(tcb_read_i32(tcb_column_at(table, 0), 0, 299, values, NULL, &test_error));
    assert_ok(tcb_get_i32(tcb_column_at(table, 0), 298, values, &test_error));
    assert_fails(tcb_get_i32(tcb_column_at(table, 0), 299, values, &test_error), CORRUPT, "varint");
    assert_ok(tcb_count_present(tcb_column_at(table, 1), 0, 300, &present, &test_error));
    ck_assert_uint_eq(present, 300);
    require_refusal(tcb_column_at(table, 1), CORRUPT);
    tcb_close(table);
}
END_TEST

TCase *bad_case(void)
{
    TCase *tests = tcase_create("bad");
    tcase_add_loop_test(tests, opening_refuses_a_file, 0, TCB_COUNT_OF(files));
    tcase_add_loop_test(tests, a_malformed_column_fails_alone, 0, TCB_COUNT_OF(malformed));
    tcase_add_loop_test(tests, an_unknown_column_is_skipped, 0, TCB_COUNT_OF(unknown));
    tcase_add_test(tests, a_read_looks_no_further_than_it_must);
    return tests;
}
