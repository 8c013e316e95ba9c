/* The one model of a schema from which every language's code is filled in. Generated code keeps the
 * columns of all tables in one array: a column's place there is its slot, and the slot after an
 * array's holds its elements.
 *
 * The lists and their variables:
 *
 *     (root)        name, guard, catalog?, table_count, slot_count
 *     tables        Table (for types), table (as a member), table_index, table_literal
 *       columns     literal, tag, notation_literal
 *       getters     member, notation, slot, cell_slot, and types;
 *                   for an array: array?, optional_array?, count_member (C only);
 *                   for a step along a reference: target_slot
 *       finders     by, unique?, parts, key_count
 *         columns   slot
 *         keys      parameter, text?, and types
 *
 * The types are: type (of one value), cell (of one that may be absent), result (of the getter),
 * kind, scale?, optional? (a cell may be absent), and unwrapped? (it may not, and its type has no
 * null).
 *
 * No value holds a name from the data other than as an identifier or as a string literal. */
#ifndef TOOLS_GEN_MODEL_H
#define TOOLS_GEN_MODEL_H

#include "cli/reading.h"
#include "gen/languages.h"
#include "gen/template.h"

typedef struct named_table {
    const char *name;
    table_source source;
} named_table;

/* Adds the tables, which are in strcmp order of their names, to `root`. */
bool build_model(template_node *root, language target, const named_table *tables, size_t count);

#endif
