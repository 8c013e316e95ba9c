/* The benchmark's parts. Each prepares what it reads and reports its results under `id`. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

/* Bare files against the full parse. */
void bare_cell(const char *id);
void bare_sum(const char *id);
void bare_scan(const char *id);
void bare_game(const char *id);

/* Inner loops. */
void decode_streams(const char *id);
void scan_presence(const char *id);

/* Our files against other formats. */
void peer_cell(const char *id);
void peer_sum(const char *id);
void peer_frame(const char *id);
void peer_random_rows(const char *id);
void peer_first_find(const char *id);
void peer_warm_find(const char *id);
void peer_game(const char *id);
void peer_size(const char *id);
void peer_memory(const char *id);
void peer_csv(const char *id);
void peer_cold(const char *id);

/* What no target judges. */
void key_lookups(const char *id);
void struct_fills(const char *id);
void sealed_opens(const char *id);
void thread_scaling(const char *id);
void tool_commands(const char *id);
void python_calls(const char *id);
void wide_matrix(const char *id);

#endif
