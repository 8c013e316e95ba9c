/* Timing our side of a piece of work against its peers. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "report.h"

enum { MAX_SIDES = 10 };

typedef struct trial {
    size_t round;  /* all sides get the same rounds, from which they pick their inputs */
    double figure; /* a side may put its own measurement here, in place of the call's time */
} trial;

typedef struct side {
    const char *name;
    /* Does the work once and returns a digest of the answer. */
    uint64_t (*run)(const void *context, trial *trial);
    const void *context;
    const char *files; /* the file or folder that it reads, or NULL */
    double target;     /* for a peer: the least ratio that meets a target, or 0 */
} side;

typedef struct contest {
    const char *id;
    const char *name;
    size_t items; /* figures are given per item; 0 means per call */
    bool cold;    /* evict each side's files before every call */
    bool brief;   /* take fewer samples */
    bool trim;    /* give even the small free blocks back to the system before every call */
    size_t side_count;
    side sides[MAX_SIDES]; /* ours first */
} contest;

/* Whether the command line's --match admits a case. */
bool wanted(const char *name);

void enter(contest *match, side entrant);

typedef struct timing {
    double median;
    double spread; /* the interquartile range, as a share of the median */
} timing;

/* Alternates the sides and gives the timing of each. Ends the program if their answers differ.
 * False if the case is not wanted. */
bool measure(const contest *match, timing timings[MAX_SIDES]);

/* Our timing against that of side `peer`, or alone if that is 0 or was not run. */
result result_of(const contest *match, const timing timings[MAX_SIDES], size_t peer);

/* Measures, and reports a line for each peer. */
void compete(const contest *match);

/* Reports work that has no peer. */
void time_alone(const char *id, const char *name, uint64_t (*run)(const void *, trial *),
                const void *context, size_t items);

#endif
