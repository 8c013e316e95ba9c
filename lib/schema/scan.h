/* The words of a schema's line. Each function takes what it reads off the front of `line`. */
#ifndef TCB_SCHEMA_SCAN_H
#define TCB_SCHEMA_SCAN_H

#include "base/buffer.h"

/* Takes a line off a whole text. Lines end in LF, CR LF or CR. */
tcb_string tcb_scan_line(tcb_string *text);

/* Takes `literal` if the line starts with it. */
bool tcb_scan_literal(tcb_string *line, const char *literal);

/* Takes any blanks, and then `symbol` if it is next. */
bool tcb_scan_symbol(tcb_string *line, const char *symbol);

/* Takes any blanks. Whether nothing but a comment is left. */
bool tcb_scan_end(tcb_string *line);

/* Takes any blanks, and then all up to a blank or one of `stops`. */
tcb_string tcb_scan_word(tcb_string *line, const char *stops);

/* Takes any blanks and digits. Gives -1 unless they are a number from 0 to INT32_MAX. */
int32_t tcb_scan_number(tcb_string *line);

/* Takes the rest of a quoted name, and appends what it spells to `name`. */
TCB_MUST_CHECK tcb_status tcb_scan_quoted(tcb_string *line, tcb_buffer *name, tcb_error *error);

#endif
