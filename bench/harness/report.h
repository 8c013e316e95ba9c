/* The results: as a table or JSON while the benchmark runs, then as Markdown and a chart. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum unit { SECONDS, BYTES } unit;

typedef struct result {
    const char *id;
    const char *name;
    unit unit;
    double ours;
    double peer;
    const char *peer_name; /* NULL if nothing is compared */
    double target;         /* the least ratio that meets a target, or 0 */
    double spread;         /* the larger of the two sides' timing.spread */
} result;

/* Larger is better. Having used no memory at all counts as having used a byte. */
static inline double ratio_of(const result *line)
{
    return line->peer / (line->ours > 0 ? line->ours : 1);
}

/* Results that follow go under this heading. */
void report_section(const char *title);
void report(result line);

/* Sorts `lines` and reports the lowest ratios: all in JSON or with --match, otherwise the worst. */
void report_worst_first(const char *title, result *lines, size_t count);

/* Sorts `lines`, reports them if JSON or --match asks for all, and then reports their geometric
 * mean and the worst of them, each under its target. Lines without a peer are only listed. */
void report_mean_and_worst(const char *work, result *lines, size_t count, double mean_target,
                           double worst_target);

/* Says on standard error what was left out, and why. */
__attribute__((format(printf, 1, 2))) void report_note(const char *format, ...);

/* Writes results.md and performance.svg into `folder`. */
void report_finish(const char *folder);

/* Three significant digits and no exponent. */
const char *digits(double value);

/* Draws the results that have a target. */
void draw_chart(FILE *out, const result *lines, size_t count);

#endif
