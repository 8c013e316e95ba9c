/* The exported copies of the public headers' inline functions, for callers in other languages and
 * for calls that the compiler does not inline. In C, a declaration with `extern` makes this file
 * the home of each definition. */
#include "tcbmap.h"

/* NOLINTBEGIN(readability-redundant-declaration) */
extern inline tcb_uuid tcb_uuid_swap(tcb_uuid uuid);
extern inline bool tcb_bit(const uint8_t *bitmap, size_t index);

extern inline bool tcb_unpack_cell(const tcb_direct_cells *cells, tcb_ctype as, size_t row,
                                   tcb_direct_cell *cell);
extern inline tcb_status tcb_load_cell(const tcb_direct_cells *cells, tcb_ctype as, size_t row,
                                       bool plain, void *value);
extern inline bool tcb_words_match(const tcb_watched_words *words);
extern inline bool tcb_cell_is_current(const tcb_direct_cells *cells);
extern inline tcb_status tcb_try_cell(const tcb_column *column, tcb_ctype as, size_t row,
                                      void *value);
extern inline tcb_status tcb_get_inline(const tcb_column *column, tcb_ctype as, size_t row,
                                        void *value, size_t size, tcb_error *error);
extern inline tcb_status tcb_get_bool(const tcb_column *column, size_t row, bool *value,
                                      tcb_error *error);
extern inline tcb_status tcb_get_i32(const tcb_column *column, size_t row, int32_t *value,
                                     tcb_error *error);
extern inline tcb_status tcb_get_i64(const tcb_column *column, size_t row, int64_t *value,
                                     tcb_error *error);
extern inline tcb_status tcb_get_f32(const tcb_column *column, size_t row, float *value,
                                     tcb_error *error);
extern inline tcb_status tcb_get_f64(const tcb_column *column, size_t row, double *value,
                                     tcb_error *error);
extern inline tcb_status tcb_get_string(const tcb_column *column, size_t row, tcb_string *value,
                                        tcb_error *error);
extern inline tcb_status tcb_get_uuid(const tcb_column *column, size_t row, tcb_uuid *value,
                                      tcb_error *error);

extern inline tcb_key tcb_key_bool(bool value);
extern inline tcb_key tcb_key_int(int64_t value);
extern inline tcb_key tcb_key_real(double value);
extern inline tcb_key tcb_key_string(tcb_string value);
extern inline tcb_key tcb_key_uuid(tcb_uuid value);

extern inline bool tcb_view_bool(const tcb_view *view, size_t index);
extern inline int32_t tcb_view_i32(const tcb_view *view, size_t index);
extern inline int64_t tcb_view_i64(const tcb_view *view, size_t index);
extern inline float tcb_view_f32(const tcb_view *view, size_t index);
extern inline double tcb_view_f64(const tcb_view *view, size_t index);
extern inline tcb_string tcb_view_string(const tcb_view *view, size_t index);
extern inline tcb_uuid tcb_view_uuid(const tcb_view *view, size_t index);
/* NOLINTEND(readability-redundant-declaration) */
