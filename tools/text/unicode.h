/* UTF-8 text on its way to a terminal. */
#ifndef TOOLS_TEXT_UNICODE_H
#define TOOLS_TEXT_UNICODE_H

#include <tcbmap.h>

enum { BYTE_ORDER_MARK = 0xFEFF };

/* A byte that is not UTF-8 is given as this plus its value. */
enum { STRAY_BYTE = 0x110000 };

static inline tcb_string string_of(const char *terminated)
{
    return (tcb_string){terminated, strlen(terminated)};
}

/* Takes the first character off a text that is not empty. */
uint32_t take_character(tcb_string *text);

bool is_utf8(tcb_string text);

bool is_white_space(uint32_t code);

/* Whether a terminal would act on the character: controls, and what reorders or breaks a line. */
bool is_control(uint32_t code);

/* A character as it is safe to show: itself, or an escape such as \n, \x1b or \u202e. */
typedef struct glyph {
    char bytes[8];
    size_t size;
} glyph;

glyph take_glyph(tcb_string *text);

/* In terminal cells. It sets the locale, so no other thread may be running. */
size_t glyph_width(const glyph *shown);

#endif
