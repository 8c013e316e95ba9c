/* Making, spelling and wiping keys, and the digest of the exporter's manifests. */
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <string.h>

#include "tcbmap/crypto.h"

/* This library links without the core, so it cannot use the core's way to raise an error. */
static tcb_status crypto_failure(tcb_error *error, tcb_status status, const char *message)
{
    if (error) {
        *error = (tcb_error){.status = status, .offset = TCB_NO_OFFSET};
        (void)snprintf(error->message, sizeof error->message, "%s", message);
    }
    return status;
}

static void spell_in_hex(const uint8_t *bytes, size_t size, char *text)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        *text++ = digits[bytes[i] >> 4];
        *text++ = digits[bytes[i] & 15];
    }
    *text = '\0';
}

static bool is_key_padding(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static tcb_string trim_key_text(const char *text, size_t size)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t mark_size = sizeof byte_order_mark - 1;
    size_t start = size >= mark_size && !memcmp(text, byte_order_mark, mark_size) ? mark_size : 0;
    while (start < size && is_key_padding(text[start]))
        start++;
    while (size > start && is_key_padding(text[size - 1]))
        size--;
    return (tcb_string){text + start, size - start};
}

/* What is wrong with the digits, or NULL. */
static const char *read_key_digits(tcb_string digits, uint8_t key[TCB_KEY_SIZE])
{
    if (!digits.size)
        return "a key is 64 hex digits, and this is empty";
    if (memchr(digits.data, '\0', digits.size))
        return "a key is 64 hex digits, and this is binary or UTF-16; save it as ASCII or UTF-8";
    for (size_t i = 0; i < digits.size; i++) {
        int value = OPENSSL_hexchar2int((unsigned char)digits.data[i]);
        if (value < 0)
            return "a key is 64 hex digits, and this has other characters";
        if (i / 2 == TCB_KEY_SIZE)
            return "a key is 64 hex digits, and this has more";
        key[i / 2] = (uint8_t)(i % 2 ? key[i / 2] | value : value << 4);
    }
    return digits.size / 2 < TCB_KEY_SIZE ? "a key is 64 hex digits, and this has fewer" : NULL;
}

tcb_status tcb_crypto_parse_key(const char *text, size_t size, uint8_t key[TCB_KEY_SIZE],
                                tcb_error *error)
{
    const char *fault = read_key_digits(trim_key_text(text, size), key);
    if (!fault)
        return TCB_OK;
    tcb_crypto_wipe(key, TCB_KEY_SIZE);
    return crypto_failure(error, TCB_ERR_KEY, fault);
}

void tcb_crypto_format_key(const uint8_t key[TCB_KEY_SIZE], char text[TCB_KEY_TEXT_SIZE])
{
    spell_in_hex(key, TCB_KEY_SIZE, text);
}

tcb_status tcb_crypto_new_key(uint8_t key[TCB_KEY_SIZE], tcb_error *error)
{
    if (RAND_priv_bytes(key, TCB_KEY_SIZE) != 1)
        return crypto_failure(error, TCB_ERR_IO, "the system gave no random bytes for a key");
    return TCB_OK;
}

void tcb_crypto_wipe(void *memory, size_t size)
{
    OPENSSL_cleanse(memory, size);
}

tcb_status tcb_crypto_md5(const void *bytes, size_t size, char text[TCB_MD5_TEXT_SIZE],
                          tcb_error *error)
{
    uint8_t digest[TCB_MD5_TEXT_SIZE / 2];
    /* This use is no cryptography, so it sets aside a system's preference for FIPS algorithms. */
    EVP_MD *md5 = EVP_MD_fetch(NULL, "MD5", "-fips");
    bool done = md5 && EVP_Digest(bytes, size, digest, NULL, md5, NULL);
    EVP_MD_free(md5);
    if (!done)
        return crypto_failure(error, TCB_ERR_UNSUPPORTED, "OpenSSL offers no MD5 here");
    spell_in_hex(digest, sizeof digest, text);
    return TCB_OK;
}
