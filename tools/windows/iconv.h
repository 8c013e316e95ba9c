/* iconv(3) from Windows' code pages, UTF-16 and UTF-32. It converts only to UTF-8. */
#ifndef TOOLS_WINDOWS_ICONV_H
#define TOOLS_WINDOWS_ICONV_H

#include <stddef.h>

typedef struct converter *iconv_t;

iconv_t iconv_open(const char *to, const char *from);
size_t iconv(iconv_t from, char **in, size_t *in_size, char **out, size_t *room);
int iconv_close(iconv_t from);

#endif
