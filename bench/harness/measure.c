#include "measure.h"

#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "settings.h"
#include "system.h"

enum { MAX_TURNS = 31, MAX_CALLS_A_TURN = 32 };

/* A short call is repeated within its turn. Otherwise a side that takes microseconds would be
 * timed only on the processor caches that the other side has just emptied. */
static const double turn_seconds = 1e-3;
static const double contest_seconds = 0.6;
static const double brief_contest_seconds = 0.01;
static const double slow_contest_seconds = 4;
static const double profile_seconds = 2;

typedef struct samples {
    size_t count;
    double figures[MAX_TURNS * MAX_CALLS_A_TURN];
} samples;

bool wanted(const char *name)
{
    return !settings.match || strstr(name, settings.match);
}

void enter(contest *match, side entrant)
{
    if (match->side_count == MAX_SIDES)
        die("%s has too many sides", match->id);
    match->sides[match->side_count++] = entrant;
}

static int compare_figures(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const samples *sorted, double share)
{
    double place = share * (double)(sorted->count - 1);
    size_t below = (size_t)place;
    double low = sorted->figures[below];
    double high = sorted->figures[least(below + 1, sorted->count - 1)];
    return low + (high - low) * (place - (double)below);
}

static timing timing_of(samples *taken, size_t items)
{
    qsort(taken->figures, taken->count, sizeof *taken->figures, compare_figures);
    double median = quantile(taken, 0.5);
    double range = quantile(taken, 0.75) - quantile(taken, 0.25);
    return (timing){median / (double)(items ? items : 1), median > 0 ? range / median : 0};
}

static uint64_t sample(const contest *match, size_t index, size_t round, samples *taken)
{
    const side *entrant = &match->sides[index];
    if (match->trim)
        malloc_trim(0);
    trial attempt = {.round = round, .figure = -1};
    double start = now();
    uint64_t answer = entrant->run(entrant->context, &attempt);
    double elapsed = now() - start;
    taken->figures[taken->count++ % COUNT_OF(taken->figures)] =
        attempt.figure < 0 ? elapsed : attempt.figure;
    return answer;
}

/* Returns the answer of the turn's first call, which every side makes. */
static uint64_t take_turn(const contest *match, size_t index, size_t turn, samples *taken)
{
    if (match->cold && match->sides[index].files)
        evict_files(match->sides[index].files);
    bool once = match->cold || settings.untimed;
    double end = now() + turn_seconds;
    uint64_t answer = sample(match, index, turn * MAX_CALLS_A_TURN, taken);
    for (size_t call = 1; !once && call < MAX_CALLS_A_TURN && now() < end; call++)
        sample(match, index, turn * MAX_CALLS_A_TURN + call, taken);
    return answer;
}

static bool enough(const contest *match, size_t turns, double elapsed)
{
    if (settings.untimed)
        return turns >= 1;
    size_t fewest = match->brief || elapsed > slow_contest_seconds ? 3 : 7;
    double budget = match->brief ? brief_contest_seconds : contest_seconds;
    return turns == MAX_TURNS || (turns >= fewest && elapsed > budget);
}

/* A side inherits the caches of the one before it, so every other turn takes the peers in the
 * reverse order. */
static void alternate(const contest *match, samples *taken)
{
    double start = now();
    for (size_t turn = 0; !enough(match, turn, now() - start); turn++) {
        uint64_t ours = take_turn(match, 0, turn, &taken[0]);
        for (size_t place = 1; place < match->side_count; place++) {
            size_t i = turn % 2 ? match->side_count - place : place;
            uint64_t theirs = take_turn(match, i, turn, &taken[i]);
            if (theirs != ours)
                die("%s, %s: we answer %" PRIu64 " and %s answers %" PRIu64, match->id, match->name,
                    ours, match->sides[i].name, theirs);
        }
    }
}

static void repeat_ours(const contest *match, samples *taken)
{
    double end = now() + profile_seconds;
    do
        sample(match, 0, taken->count, taken);
    while (now() < end);
    taken->count = least(taken->count, COUNT_OF(taken->figures));
}

bool measure(const contest *match, timing timings[MAX_SIDES])
{
    if (!wanted(match->name))
        return false;
    size_t count = settings.ours_only ? 1 : match->side_count;
    for (size_t i = 0; i < count && !match->cold && !settings.untimed; i++) {
        const char *files = match->sides[i].files;
        if (files && (i == 0 || files != match->sides[i - 1].files))
            reload_files(files);
    }
    samples *taken = allocate(count, sizeof *taken);
    if (settings.ours_only)
        repeat_ours(match, taken);
    else
        alternate(match, taken);
    for (size_t i = 0; i < MAX_SIDES; i++)
        timings[i] = i < count ? timing_of(&taken[i], match->items) : (timing){0, 0};
    free(taken);
    return true;
}

result result_of(const contest *match, const timing timings[MAX_SIDES], size_t peer)
{
    result line = {match->id, match->name, SECONDS, timings[0].median, .spread = timings[0].spread};
    if (peer && peer < match->side_count && !settings.ours_only) {
        line.peer = timings[peer].median;
        line.peer_name = match->sides[peer].name;
        line.target = match->sides[peer].target;
        line.spread = fmax(line.spread, timings[peer].spread);
    }
    return line;
}

void compete(const contest *match)
{
    timing timings[MAX_SIDES];
    if (!measure(match, timings))
        return;
    size_t peer = 1;
    do
        report(result_of(match, timings, peer));
    while (++peer < match->side_count && !settings.ours_only);
}

void time_alone(const char *id, const char *name, uint64_t (*run)(const void *, trial *),
                const void *context, size_t items)
{
    contest match = {.id = id, .name = name, .items = items, .brief = true};
    enter(&match, (side){"tcbmap", run, context, NULL, 0});
    compete(&match);
}
