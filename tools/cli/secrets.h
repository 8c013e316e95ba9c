/* All that the tool needs of libtcbmap-crypto. A build without it refuses each call clearly. */
#ifndef TOOLS_CLI_SECRETS_H
#define TOOLS_CLI_SECRETS_H

#include <tcbmap.h>
#include <tcbmap/crypto.h>

/* NULL in a build without the library. */
const tcb_crypto *crypto_functions(void);

/* Messages name `origin`, and quote nothing of the text. */
bool parse_key(tcb_string text, const char *origin, uint8_t key[TCB_KEY_SIZE]);
bool make_key_text(const char *origin, char text[TCB_KEY_TEXT_SIZE]);
bool digest_md5(tcb_string bytes, const char *origin, char text[TCB_MD5_TEXT_SIZE]);

bool read_key_file(const char *path, uint8_t key[TCB_KEY_SIZE]);

#endif
