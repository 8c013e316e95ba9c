/* The exported copies of the public headers' inline functions, for callers in other languages and
 * for calls that the compiler does not inline. In C, a declaration with `extern` makes this file
 * the home of each definition. */
#include "tcbmap.h"

/* NOLINTBEGIN(readability-redundant-declaration) */
extern inline tcb_uuid tcb_uuid_swap(tcb_uuid uuid);
extern inline bool tcb_bit(const uint8_t *bitmap, size_t index);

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
