/* The API tests. Each makes its own files in the working folder. */
#ifndef TESTS_PORTS_CASES_H
#define TESTS_PORTS_CASES_H

#include "ports/sample.h"

/* clang-format off */
#define EACH_API_CASE(apply) \
    apply(every_way_to_read_agrees_in_every_layout) \
    apply(keys_find_their_rows) \
    apply(structs_are_filled) \
    apply(threads_share_a_cold_table) \
    apply(huge_pages_hold_their_bytes) \
    apply(a_path_opens_in_every_mode) \
    apply(a_descriptor_opens_at_any_offset) \
    apply(a_range_may_lie_past_4_gib) \
    apply(failures_carry_their_errno) \
    apply(standard_input_is_read_as_bytes) \
    apply(a_stream_gives_any_range) \
    apply(an_endless_stream_is_refused) \
    apply(paths_may_be_long_and_in_any_script) \
    apply(a_file_is_replaced_under_its_readers) \
    apply(a_device_is_written_in_place) \
    apply(folders_and_packs_are_catalogs) \
    apply(threads_read_through_reloads)
/* clang-format on */

#define DECLARE_API_CASE(name) void name(void);
EACH_API_CASE(DECLARE_API_CASE)

#endif
