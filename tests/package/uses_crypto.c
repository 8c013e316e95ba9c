/* A program that needs both libraries, to be built against an installation. */
#include <stdio.h>
#include <tcbmap.h>
#include <tcbmap/crypto.h>

int main(void)
{
    char digest[TCB_MD5_TEXT_SIZE];
    tcb_status status = tcb_crypto_md5("abc", 3, digest, NULL);
    printf("%s %s\n", tcb_version(), status == TCB_OK ? digest : tcb_status_text(status));
    return 0;
}
