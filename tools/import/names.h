/* A hash table from names to positions. */
#ifndef TOOLS_IMPORT_NAMES_H
#define TOOLS_IMPORT_NAMES_H

#include <tcbmap.h>

#define NO_POSITION SIZE_MAX

/* All zero is an empty map. */
typedef struct name_map {
    struct name_slot *slots;
    size_t count, capacity;
} name_map;

/* NO_POSITION if the name is not there. */
size_t names_find(const name_map *map, const char *name);

/* Copies the name. One that is there already gets the new position. */
void names_set(name_map *map, const char *name, size_t position);
void names_free(name_map *map);

#endif
