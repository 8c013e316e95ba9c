/* The exporter's JSON files: its baseline and its manifest. */
#ifndef TOOLS_EXPORTER_JSON_FILE_H
#define TOOLS_EXPORTER_JSON_FILE_H

#include <jansson.h>
#include <tcbmap.h>

/* Whether the text starts as an object with members does. No schema file can. */
bool looks_like_json_object(tcb_string text);

/* NULL once the fault is reported. */
json_t *parse_json_file(const char *path, tcb_string text);

#endif
