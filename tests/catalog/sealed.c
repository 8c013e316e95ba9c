/* Sealed files from the writer to the reader, through libtcbmap-crypto. */
#include "catalog/fixture.h"
#include "format/format.h"

static const uint8_t secret_key[TCB_KEY_SIZE] = "a key of thirty-two bytes, no 0.";
static const uint8_t signing_key[TCB_KEY_SIZE] = "and another that signs the files";

static void put_sealed(const char *path, size_t rows, const uint8_t *key, const uint8_t *mac_key)
{
    tcb_writer_options options = {
        .crypto = tcb_crypto_openssl(), .encryption_key = key, .mac_key = mac_key};
    put_marked_table(path, 123456, rows, &options);
}

static tcb_options with_keys(const uint8_t *key, const uint8_t *mac_key)
{
    return (tcb_options){.crypto = tcb_crypto_openssl(), .encryption_key = key, .mac_key = mac_key};
}

static tcb_status try_open(const char *path, tcb_options options)
{
    tcb_table *table;
    tcb_status status = tcb_open(path, &options, &table, &test_error);
    if (status == TCB_OK) {
        require(mark_of(table) == 123456);
        assert_ok(tcb_verify(table, &test_error));
    }
    tcb_close(table);
    return status;
}

START_TEST(each_kind_of_seal_reads_back)
{
    const uint8_t *key = _i & 1 ? secret_key : NULL;
    const uint8_t *mac_key = _i & 2 ? signing_key : NULL;
    put_sealed("a.tcb", _i & 4 ? MAPPED_ROWS : FEW_ROWS, key, mac_key);
    assert_ok(try_open("a.tcb", with_keys(key, mac_key)));
    assert_ok(try_open("a.tcb", with_keys(key, NULL)));

    tcb_bytes file = test_file_bytes("a.tcb");
    bool legible = false;
    for (size_t at = 0; at + 6 <= file.size; at++)
        legible |= !memcmp(file.data + at, "123456", 6) || !memcmp(file.data + at, "number", 6);
    ck_assert(legible == !key);
}
END_TEST

START_TEST(the_four_refusals_are_distinct)
{
    put_sealed("both.tcb", FEW_ROWS, secret_key, signing_key);
    put_sealed("unsigned.tcb", FEW_ROWS, secret_key, NULL);
    put_marked_table("short.tcb", 1, FEW_ROWS, &(tcb_writer_options){.version = 103});
    assert_fails(try_open("both.tcb", with_keys(NULL, NULL)), TCB_ERR_KEY, "missing key");
    assert_fails(try_open("both.tcb", with_keys(signing_key, signing_key)), TCB_ERR_KEY,
                 "wrong key");
    assert_fails(try_open("both.tcb", with_keys(secret_key, secret_key)), TCB_ERR_KEY, "wrong MAC");
    assert_fails(try_open("unsigned.tcb", with_keys(secret_key, signing_key)), TCB_ERR_KEY,
                 "missing MAC");
    assert_fails(try_open("short.tcb", with_keys(NULL, signing_key)), TCB_ERR_KEY, "missing MAC");
}
END_TEST

START_TEST(without_the_crypto_table_a_key_or_an_encrypted_file_is_refused)
{
    put_sealed("encrypted.tcb", FEW_ROWS, secret_key, NULL);
    put_sealed("signed.tcb", FEW_ROWS, NULL, signing_key);
    assert_ok(try_open("signed.tcb", (tcb_options){0}));
    assert_fails(try_open("encrypted.tcb", (tcb_options){0}), TCB_ERR_KEY, "encrypted");
    ck_assert_int_lt(try_open("encrypted.tcb", (tcb_options){.encryption_key = secret_key}), 0);
    ck_assert_ptr_nonnull(strstr(test_error.message, "crypto"));
    ck_assert_int_lt(try_open("signed.tcb", (tcb_options){.mac_key = signing_key}), 0);
    ck_assert_ptr_nonnull(strstr(test_error.message, "crypto"));
    tcb_writer *writer;
    tcb_writer_options options = {.encryption_key = secret_key};
    ck_assert_int_lt(tcb_writer_open(&options, &writer, &test_error), 0);
    ck_assert_ptr_nonnull(strstr(test_error.message, "crypto"));
}
END_TEST

static size_t deciphered;

static bool counted_chacha20(const uint8_t key[TCB_KEY_SIZE], const uint8_t nonce[TCB_NONCE_SIZE],
                             uint64_t position, const uint8_t *in, uint8_t *out, size_t size)
{
    deciphered += size;
    return tcb_crypto_openssl()->chacha20(key, nonce, position, in, out, size);
}

static tcb_options with_counted_cipher(void)
{
    static tcb_crypto counting;
    counting = *tcb_crypto_openssl();
    counting.chacha20 = counted_chacha20;
    deciphered = 0;
    return (tcb_options){.crypto = &counting, .encryption_key = secret_key, .mac_key = signing_key};
}

START_TEST(the_mac_covers_every_byte_and_comes_before_decrypting)
{
    put_sealed("a.tcb", FEW_ROWS, secret_key, signing_key);
    size_t size = test_file_bytes("a.tcb").size;
    for (size_t at = 0; at < size; at++) {
        test_copy_file("a.tcb", "damaged.tcb");
        test_damage_file("damaged.tcb", at);
        tcb_status status = try_open("damaged.tcb", with_counted_cipher());
        require(status < 0 && deciphered == 0);
        require(at < TCB_NONCE_AT || strstr(test_error.message, "wrong MAC"));
    }
}
END_TEST

START_TEST(only_blocks_that_are_used_are_decrypted)
{
    put_sealed("a.tcb", MAPPED_ROWS, secret_key, signing_key);
    tcb_options options = with_counted_cipher();
    tcb_table *table;
    assert_ok(tcb_open("a.tcb", &options, &table, &test_error));
    const tcb_column *numbers = tcb_column_by_tag(table, NUMBER_TAG);
    size_t block_size = tcb_column_extent(numbers).count;
    ck_assert_uint_lt(deciphered, block_size / 4);

    size_t at_open = deciphered;
    for (size_t row = 0; row < MAPPED_ROWS; row++) {
        int32_t number;
        assert_ok(tcb_get_i32(numbers, row, &number, &test_error));
        require(number == 123456 + (int32_t)row);
    }
    ck_assert_uint_le(deciphered - at_open, block_size + block_size / 4);
    tcb_close(table);
}
END_TEST

START_TEST(a_catalog_copies_its_keys_and_wipes_them)
{
    make_folder("data");
    put_sealed("data/a.tcb", FEW_ROWS, secret_key, signing_key);
    put_table("data/planted.tcb", 1);
    pack_folder("data", "pack");

    uint8_t keys[2][TCB_KEY_SIZE];
    memcpy(keys[0], secret_key, TCB_KEY_SIZE);
    memcpy(keys[1], signing_key, TCB_KEY_SIZE);
    test_allocations allocations = {.secret = _i & 2 ? secret_key : signing_key};
    tcb_allocator allocator = test_counting_allocator(&allocations);
    tcb_reload_options options = {.open = with_keys(keys[0], keys[1]), .lazy = true};
    options.open.allocator = &allocator;
    tcb_reloader *reloader;
    assert_ok(
        tcb_reloader_open_catalog(_i & 1 ? "pack" : "data", &options, &reloader, &test_error));
    tcb_crypto_wipe(keys, sizeof keys);
    tcb_crypto_wipe(&allocator, sizeof allocator);

    put_sealed("data/b.tcb", FEW_ROWS, secret_key, signing_key);
    pack_folder("data", "pack");
    assert_ok(tcb_reload(reloader, NULL, &test_error));
    tcb_snapshot *snapshot = tcb_snapshot_take(reloader);
    tcb_reloader_close(reloader);
    const tcb_catalog *catalog = tcb_snapshot_catalog(snapshot);
    ck_assert_int_eq(mark_in(catalog, "b"), 123456);
    assert_fails(ask_for(catalog, "planted"), TCB_ERR_KEY, "missing MAC");
    tcb_snapshot_release(snapshot);
    ck_assert_uint_eq(allocations.held, 0);
}
END_TEST

static void seal_pack(const uint8_t *key, const uint8_t *mac_key)
{
    tcb_catalog *folder = open_catalog("data", NULL);
    const tcb_writer_options options = {
        .crypto = tcb_crypto_openssl(), .encryption_key = key, .mac_key = mac_key};
    assert_ok(tcb_pack_catalog(folder, "pack", &options, &test_error));
    tcb_catalog_close(folder);
}

static tcb_status try_pack(const char *path, tcb_options options)
{
    tcb_catalog *catalog;
    tcb_status status = tcb_catalog_open(path, &options, &catalog, &test_error);
    if (status == TCB_OK)
        status = tcb_catalog_verify(catalog, &test_error);
    if (status == TCB_OK) {
        const tcb_table *table;
        assert_ok(tcb_catalog_table(catalog, "secret", &table, &test_error));
        tcb_column_evict(tcb_column_at(table, 0)); /* decrypted bytes are not the file's pages */
        require(mark_of(table) == 123456);
    }
    tcb_catalog_close(catalog);
    return status;
}

START_TEST(a_pack_is_sealed_as_a_whole)
{
    make_folder("data");
    put_marked_table("data/secret.tcb", 123456, MAPPED_ROWS, NULL);
    seal_pack(secret_key, signing_key);
    assert_ok(try_pack("pack", with_keys(secret_key, signing_key)));
    put_table("data/secret.tcb", 123456);
    seal_pack(secret_key, signing_key);
    assert_ok(try_pack("pack", with_keys(secret_key, signing_key)));
    assert_fails(try_pack("pack", with_keys(NULL, signing_key)), TCB_ERR_KEY, "missing key");
    assert_fails(try_pack("pack", with_keys(secret_key, secret_key)), TCB_ERR_KEY, "wrong MAC");
    tcb_bytes file = test_file_bytes("pack");
    for (size_t at = 0; at + 6 <= file.size; at++)
        require(memcmp(file.data + at, "secret", 6) != 0 &&
                memcmp(file.data + at, "number", 6) != 0);
    for (size_t at = 0; at < file.size; at += 7) {
        test_copy_file("pack", "damaged");
        test_damage_file("damaged", at);
        require(try_pack("damaged", with_keys(secret_key, signing_key)) < 0);
    }
}
END_TEST

START_TEST(the_tables_of_a_signed_pack_cannot_make_another)
{
    make_folder("data");
    put_sealed("data/secret.tcb", FEW_ROWS, _i ? secret_key : NULL, signing_key);
    seal_pack(NULL, signing_key);
    assert_ok(try_pack("pack", with_keys(secret_key, signing_key)));
    tcb_catalog *shipped = open_catalog("pack", NULL);
    assert_ok(tcb_pack_catalog(shipped, "forged", NULL, &test_error));
    tcb_catalog_close(shipped);
    assert_fails(try_pack("forged", with_keys(secret_key, signing_key)), TCB_ERR_KEY,
                 "missing MAC");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = test_case_with_scratch("sealed");
    tcase_add_loop_test(tests, each_kind_of_seal_reads_back, 0, 8);
    tcase_add_test(tests, the_four_refusals_are_distinct);
    tcase_add_test(tests, without_the_crypto_table_a_key_or_an_encrypted_file_is_refused);
    tcase_add_test(tests, the_mac_covers_every_byte_and_comes_before_decrypting);
    tcase_add_test(tests, only_blocks_that_are_used_are_decrypted);
    tcase_add_loop_test(tests, a_catalog_copies_its_keys_and_wipes_them, 0, 4);
    tcase_add_test(tests, a_pack_is_sealed_as_a_whole);
    tcase_add_loop_test(tests, the_tables_of_a_signed_pack_cannot_make_another, 0, 2);
    Suite *suite = suite_create("sealed");
    suite_add_tcase(suite, tests);
    suite_add_tcase(suite, primitives_case());
    return suite;
}
