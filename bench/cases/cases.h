/* The benchmark's parts. Each prepares what it reads and reports its results under `id`. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

/* The suite of real tables. */
void suite_cells(const char *id);
void suite_gathers(const char *id);
void suite_scans(const char *id);
void suite_sums(const char *id);
void suite_lookups(const char *id);
void suite_batched_lookups(const char *id);
void suite_frames(const char *id);
void suite_takes(const char *id);
void suite_imports(const char *id);
void suite_sizes(const char *id);
void suite_memory(const char *id);
void suite_selects(const char *id);
void suite_queries(const char *id);

/* Bare files against the full parse. */
void bare_cell(const char *id);
void bare_sum(const char *id);
void bare_scan(const char *id);
void bare_game(const char *id);
void bare_structs(const char *id);

/* Inner loops. */
void decode_streams(const char *id);
void scan_presence(const char *id);

/* Our files against other formats. */
void peer_cell(const char *id);
void peer_sum(const char *id);
void peer_first_gather(const char *id);
void peer_first_find(const char *id);
void peer_game(const char *id);
void peer_cold(const char *id);

/* What no target judges. */
void key_lookups(const char *id);
void struct_fills(const char *id);
void generated_code(const char *id);
void sealed_opens(const char *id);
void thread_scaling(const char *id);
void tool_commands(const char *id);
void python_calls(const char *id);
void wide_matrix(const char *id);

#endif
