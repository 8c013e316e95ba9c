/* Notes, and the cause of a failure. */
#ifndef TOOLS_IMPORT_MESSAGE_H
#define TOOLS_IMPORT_MESSAGE_H

#include "base/compiler.h"
#include "import/import.h"

typedef struct failure {
    char text[640];
} failure;

TCB_PRINTF(2, 3) void set_failure(failure *cause, const char *format, ...);

/* For `return REFUSE(owner, ...)`, where the owner has a member `failure`. The cause is kept and
 * not passed on, because the failure of a guess, or of a later row, may never be reported. */
#define REFUSE(owner, ...) (set_failure(&(owner)->failure, __VA_ARGS__), false)

/* Passes a message to on_message. */
TCB_PRINTF(2, 3) void say(const import_options *options, const char *format, ...);

/* The start of a value in quotes, for a message. */
typedef struct excerpt {
    char text[72];
} excerpt;

excerpt excerpt_of(tcb_string text);

#define ENCODING_ADVICE "name its encoding with --encoding, such as windows-1252 or utf-16"

#endif
