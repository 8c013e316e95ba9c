/* The exporter's JSON files: its baseline and its manifest. */
#ifndef TOOLS_EXPORTER_JSON_FILE_H
#define TOOLS_EXPORTER_JSON_FILE_H

#include "text/json.h"

/* Whether the text starts as an object with members does. No schema file can. */
bool looks_like_json_object(tcb_string text);

/* Fills an empty tree, which points into `text` and is the caller's to free either way. Returns its
 * root, or NULL once the fault is reported. */
const json_node *parse_json_file(const char *path, tcb_string text, json_tree *tree);

/* False unless the object has such a member, and it is an integer. */
bool integer_member(const json_node *object, const char *name, int64_t *value);

/* A terminated copy for the caller to free; NULL unless the member is a string without NUL. */
char *string_member(const json_node *object, const char *name);

#endif
