#include "import/names.h"

#include <stdlib.h>

#include "base/hash.h"
#include "cli/report.h"

typedef struct name_slot {
    char *name; /* NULL if the slot is free */
    size_t position;
    uint64_t hash;
} name_slot;

static uint64_t hash_name(const char *name)
{
    /* The address differs from run to run, so no input can choose names that collide. */
    static const char seed = 0;
    return tcb_hash(name, strlen(name), (uintptr_t)&seed);
}

static name_slot *slot_for(const name_map *map, const char *name, uint64_t hash)
{
    for (size_t at = (size_t)hash;; at++) {
        name_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->name || (slot->hash == hash && strcmp(slot->name, name) == 0))
            return slot;
    }
}

size_t names_find(const name_map *map, const char *name)
{
    const name_slot *slot = map->count ? slot_for(map, name, hash_name(name)) : NULL;
    return slot && slot->name ? slot->position : NO_POSITION;
}

static void grow(name_map *map)
{
    name_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = allocate(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name)
            *slot_for(map, old.slots[i].name, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

void names_set(name_map *map, const char *name, size_t position)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    uint64_t hash = hash_name(name);
    name_slot *slot = slot_for(map, name, hash);
    if (!slot->name) {
        slot->name = memcpy(allocate(strlen(name) + 1, 1), name, strlen(name));
        slot->hash = hash;
        map->count++;
    }
    slot->position = position;
}

void names_free(name_map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free(map->slots[i].name);
    free(map->slots);
}
