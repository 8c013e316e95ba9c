/* Files that are not text, known by their first bytes. */
#ifndef TOOLS_IMPORT_SIGNATURE_H
#define TOOLS_IMPORT_SIGNATURE_H

#include <tcbmap.h>

/* What a file that starts so is, and what to do with it, in words that follow its name. NULL if it
 * may be UTF-8 text. */
const char *foreign_format(tcb_string start);

#endif
