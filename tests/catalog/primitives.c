/* libtcbmap-crypto against published vectors, and keys as people type them. */
#include "catalog/fixture.h"

/* The vectors are 32 bytes long, as a key is. */
static void assert_hex(const uint8_t bytes[TCB_KEY_SIZE], const char *expected)
{
    char text[TCB_KEY_TEXT_SIZE];
    tcb_crypto_format_key(bytes, text);
    ck_assert_str_eq(text, expected);
}

static const uint8_t zeros[300];

/* RFC 8439, appendix A.1, vectors 1 and 2. */
START_TEST(chacha20_gives_the_same_stream_from_any_position)
{
    const tcb_crypto *crypto = tcb_crypto_openssl();
    uint8_t stream[sizeof zeros];
    ck_assert(crypto->chacha20(zeros, zeros, 0, zeros, stream, sizeof stream));
    assert_hex(stream, "76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7");
    assert_hex(stream + 64, "9f07e7be5551387a98ba977c732d080dcb0f29a048e3656912c6533e32ee7aed");
    for (size_t position = 0; position <= sizeof stream; position++) {
        uint8_t rest[sizeof stream] = {0};
        size_t size = sizeof stream - position;
        require(crypto->chacha20(zeros, zeros, position, rest, rest, size));
        require(!memcmp(rest, stream + position, size));
    }
    uint64_t end = UINT64_C(64) << 32;
    ck_assert(crypto->chacha20(zeros, zeros, end - 1, zeros, stream, 1));
    ck_assert(!crypto->chacha20(zeros, zeros, end - 1, zeros, stream, 2));
}
END_TEST

/* FIPS 180's "abc", case 2 of RFC 4231 (HMAC pads a key with zeros) and RFC 1321's "abc". */
START_TEST(digests_match_their_vectors)
{
    const tcb_crypto *crypto = tcb_crypto_openssl();
    uint8_t digest[TCB_DIGEST_SIZE];
    const tcb_bytes abc[] = {{(const uint8_t *)"a", 1}, {zeros, 0}, {(const uint8_t *)"bc", 2}};
    ck_assert(crypto->sha256(abc, TCB_COUNT_OF(abc), digest));
    assert_hex(digest, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");

    const uint8_t key[TCB_KEY_SIZE] = "Jefe";
    const tcb_bytes question[] = {{(const uint8_t *)"what do ya want ", 16},
                                  {(const uint8_t *)"for nothing?", 12}};
    ck_assert(crypto->hmac_sha256(key, question, TCB_COUNT_OF(question), digest));
    assert_hex(digest, "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");

    char md5[TCB_MD5_TEXT_SIZE];
    assert_ok(tcb_crypto_md5("abc", 3, md5, &test_error));
    ck_assert_str_eq(md5, "900150983cd24fb0d6963f7d28e17f72");
}
END_TEST

#define HALF_KEY "00112233445566778899aabbccddeeff"
#define KEY_TEXT(literal) literal, sizeof(literal) - 1

static const struct {
    const char *text;
    size_t size;
    const char *fault;
} key_texts[] = {
    {KEY_TEXT(HALF_KEY HALF_KEY), NULL},
    {KEY_TEXT("\xEF\xBB\xBF \t" HALF_KEY "00112233445566778899AABBCCDDEEFF \r\n\n"), NULL},
    {KEY_TEXT("\n"), "empty"},
    {KEY_TEXT(HALF_KEY "0112233445566778899aabbccddeeff"), "fewer"},
    {KEY_TEXT(HALF_KEY HALF_KEY "0"), "more"},
    {KEY_TEXT("0x" HALF_KEY HALF_KEY), "other characters"},
    {KEY_TEXT(HALF_KEY " " HALF_KEY), "other characters"},
    {KEY_TEXT("\xFF\xFE\x30\0\x30\0"), "UTF-16"},
};

START_TEST(a_key_is_parsed_or_its_fault_named)
{
    uint8_t key[TCB_KEY_SIZE];
    tcb_status status =
        tcb_crypto_parse_key(key_texts[_i].text, key_texts[_i].size, key, &test_error);
    if (key_texts[_i].fault) {
        assert_fails(status, TCB_ERR_KEY, key_texts[_i].fault);
        ck_assert_mem_eq(key, zeros, sizeof key);
    } else {
        assert_ok(status);
        assert_hex(key, HALF_KEY HALF_KEY);
    }
}
END_TEST

START_TEST(new_keys_differ)
{
    uint8_t keys[2][TCB_KEY_SIZE] = {{0}};
    assert_ok(tcb_crypto_new_key(keys[0], &test_error));
    assert_ok(tcb_crypto_new_key(keys[1], &test_error));
    for (size_t at = 0; at < TCB_KEY_SIZE; at += sizeof(uint64_t))
        ck_assert_mem_ne(keys[0] + at, keys[1] + at, sizeof(uint64_t));
}
END_TEST

TCase *primitives_case(void)
{
    TCase *tests = tcase_create("primitives");
    tcase_add_test(tests, chacha20_gives_the_same_stream_from_any_position);
    tcase_add_test(tests, digests_match_their_vectors);
    tcase_add_loop_test(tests, a_key_is_parsed_or_its_fault_named, 0, TCB_COUNT_OF(key_texts));
    tcase_add_test(tests, new_keys_differ);
    return tests;
}
