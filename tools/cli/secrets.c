#include "cli/secrets.h"

#include <errno.h>
#include <stdio.h>

#include "cli/report.h"

#ifdef HAVE_OPENSSL

const tcb_crypto *crypto_functions(void)
{
    return tcb_crypto_openssl();
}

bool parse_key(tcb_string text, const char *origin, uint8_t key[TCB_KEY_SIZE])
{
    tcb_error error;
    return succeeded(tcb_crypto_parse_key(text.data, text.size, key, &error), origin, &error);
}

bool make_key_text(const char *origin, char text[TCB_KEY_TEXT_SIZE])
{
    uint8_t key[TCB_KEY_SIZE];
    tcb_error error;
    bool ok = succeeded(tcb_crypto_new_key(key, &error), origin, &error);
    if (ok)
        tcb_crypto_format_key(key, text);
    explicit_bzero(key, sizeof key);
    return ok;
}

bool digest_md5(tcb_string bytes, const char *origin, char text[TCB_MD5_TEXT_SIZE])
{
    tcb_error error;
    return succeeded(tcb_crypto_md5(bytes.data, bytes.size, text, &error), origin, &error);
}

#else

static bool refuse(const char *origin, const char *job, void *result, size_t size)
{
    memset(result, 0, size);
    return FAIL(origin, "this tcb was built without OpenSSL, so it cannot %s", job);
}

const tcb_crypto *crypto_functions(void)
{
    return NULL;
}

bool parse_key(tcb_string text, const char *origin, uint8_t key[TCB_KEY_SIZE])
{
    (void)text;
    return refuse(origin, "use keys", key, TCB_KEY_SIZE);
}

bool make_key_text(const char *origin, char text[TCB_KEY_TEXT_SIZE])
{
    return refuse(origin, "make keys", text, TCB_KEY_TEXT_SIZE);
}

bool digest_md5(tcb_string bytes, const char *origin, char text[TCB_MD5_TEXT_SIZE])
{
    (void)bytes;
    return refuse(origin, "check MD5 hashes", text, TCB_MD5_TEXT_SIZE);
}

#endif

bool read_key_file(const char *path, uint8_t key[TCB_KEY_SIZE])
{
    FILE *stream = fopen(path, "rb");
    if (!stream && strspn(path, "0123456789abcdefABCDEF") >= TCB_KEY_SIZE)
        return FAIL(NULL, "a key goes in a file, never on the command line; give the file's name");
    if (!stream)
        return FAIL(path, "cannot open the key file: %s", strerror(errno));
    /* Unbuffered, so that the one copy of the text is the one wiped below. */
    (void)setvbuf(stream, NULL, _IONBF, 0);
    char text[1024];
    size_t size = fread(text, 1, sizeof text, stream);
    bool ok = ferror(stream) ? FAIL(path, "cannot read the key file: %s", strerror(errno))
                             : parse_key((tcb_string){text, size}, path, key);
    explicit_bzero(text, sizeof text);
    (void)fclose(stream);
    return ok;
}
