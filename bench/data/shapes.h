/* Seeded columns and tables. */
#ifndef BENCH_SHAPES_H
#define BENCH_SHAPES_H

#include "tcbmap.h"

typedef enum pattern {
    CONSTANT,
    COUNTING,   /* 1, 2, 3... */
    WANDERING,  /* a slow climb with some noise */
    CLIMBING,   /* ascending, with uneven gaps */
    SKEWED,     /* mostly small, with a long tail */
    UNIFORM,    /* below `distinct` */
    MIXED_SIZE, /* counters of three, four and five bytes */
    ANY         /* all 64 bits; a float gets a fraction */
} pattern;

typedef enum wording { SHORT_TEXT, PATH_TEXT, LONG_TEXT, FOREIGN_TEXT } wording;
typedef enum lengths { SCALAR, EVEN_ARRAYS, UNEVEN_ARRAYS } lengths;

typedef struct shape {
    const char *name;
    tcb_element element;
    pattern pattern;
    uint32_t distinct;
    uint32_t run;    /* the mean length of a run of equal values; 0 for no runs */
    uint32_t absent; /* per cent */
    wording wording;
    lengths lengths;
} shape;

/* Declares column `index` and appends its rows. */
void append_shape(tcb_writer *writer, size_t index, const shape *form, size_t rows);

/* A bare file, with a schema beside it. */
void write_with_schema(const char *path, const shape *shapes, size_t count, size_t rows);

/* Stand-ins for the shared data, written in the same way. */
void write_seeded_table(const char *path);
void write_seeded_game(const char *folder);

#endif
