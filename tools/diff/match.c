#include "diff/match.h"

#include <stdlib.h>

row_hashes hashes_start(const table_source *const sources[SIDES])
{
    row_hashes key;
    for (int side = OLD; side < SIDES; side++) {
        key.sources[side] = sources[side];
        key.rows[side] = sources[side] ? (size_t)tcb_dataset_row_count(sources[side]->dataset) : 0;
        key.hashes[side] = allocate(key.rows[side], sizeof(uint64_t));
    }
    return key;
}

void hashes_free(row_hashes *key)
{
    free(key->hashes[OLD]);
    free(key->hashes[NEW]);
}

/* A bijection, so that keys of one word never collide. */
static uint64_t mix_word(uint64_t hash, uint64_t word)
{
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ word) * golden_ratio;
    hash = (hash ^ hash >> 32) * golden_ratio;
    return hash ^ hash >> 29;
}

static uint64_t mix_cell(uint64_t hash, tcb_string cell)
{
    if (!cell.data)
        return mix_word(hash, 1);
    hash = mix_word(hash, cell.size + 2);
    for (size_t done = 0; done < cell.size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, cell.data + done, smaller(cell.size - done, sizeof word));
        hash = mix_word(hash, word);
    }
    return hash;
}

void hashes_add_column(row_hashes *key, column_pair pair)
{
    for (int side = OLD; side < SIDES; side++) {
        cell_batch *batch = batch_open(key->sources[side], pair, side);
        uint64_t *hashes = key->hashes[side];
        uint32_t rows[CELL_BATCH_ROWS];
        for (size_t first = 0; first < key->rows[side]; first += CELL_BATCH_ROWS) {
            size_t count = smaller(key->rows[side] - first, CELL_BATCH_ROWS);
            for (size_t i = 0; i < count; i++)
                rows[i] = (uint32_t)(first + i);
            batch_load(batch, rows, count);
            for (size_t i = 0; i < count; i++)
                hashes[first + i] = mix_cell(hashes[first + i], batch_cell(batch, i));
        }
        batch_close(batch);
    }
}

/* An open-addressing table of rows by their hashes. A slot holds a row plus 1, or 0 if empty. */
typedef struct row_set {
    const uint64_t *hashes;
    uint32_t *slots;
    size_t capacity;
} row_set;

static row_set set_start(const row_hashes *key, int side)
{
    size_t capacity = 2 * key->rows[side] + 1;
    return (row_set){key->hashes[side], allocate(capacity, sizeof(uint32_t)), capacity};
}

/* The slot of a row with that hash, or else the empty slot where such a row belongs. */
static uint32_t *find_slot(const row_set *set, uint64_t hash)
{
    size_t at = (size_t)((hash >> 32) * set->capacity >> 32);
    while (set->slots[at] && set->hashes[set->slots[at] - 1] != hash)
        at = at + 1 < set->capacity ? at + 1 : 0;
    return &set->slots[at];
}

bool hashes_are_unique(const row_hashes *key)
{
    bool unique = true;
    for (int side = OLD; side < SIDES && unique; side++) {
        row_set set = set_start(key, side);
        for (uint32_t row = 0; row < key->rows[side] && unique; row++) {
            uint32_t *slot = find_slot(&set, set.hashes[row]);
            unique = !*slot;
            *slot = row + 1;
        }
        free(set.slots);
    }
    return unique;
}

uint32_t *match_rows(const row_hashes *key)
{
    /* A slot holds the first unpaired row of its hash, and `next` the one after each. The last row
     * of a hash stays in its slot once it is paired, since an empty slot would end other probes. */
    const uint32_t paired = UINT32_MAX;
    row_set set = set_start(key, OLD);
    uint32_t *next = allocate(key->rows[OLD], sizeof *next);
    for (size_t row = key->rows[OLD]; row--;) {
        uint32_t *slot = find_slot(&set, set.hashes[row]);
        next[row] = *slot;
        *slot = (uint32_t)row + 1;
    }
    uint32_t *partners = allocate(key->rows[NEW], sizeof *partners);
    for (size_t row = 0; row < key->rows[NEW]; row++) {
        uint32_t *slot = find_slot(&set, key->hashes[NEW][row]);
        partners[row] = *slot && next[*slot - 1] != paired ? *slot - 1 : NO_PARTNER;
        if (partners[row] == NO_PARTNER)
            continue;
        if (next[partners[row]])
            *slot = next[partners[row]];
        next[partners[row]] = paired;
    }
    free(next);
    free(set.slots);
    return partners;
}
