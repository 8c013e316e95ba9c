/* An allocator for large results that are written once, such as Arrow batches. */
#ifndef TCBMAP_PAGES_H
#define TCBMAP_PAGES_H

#include "types.h"

TCB_BEGIN_DECLS

/* Cuts requests of 16 KiB and more from huge pages, whose first use is several times cheaper; the
 * rest go to malloc. On Linux it turns to small pages while huge ones prove slow to get. A page of
 * 2 MiB stays while any block lies in it, and up to 128 MiB of others are kept for later requests.
 * Any thread may use it. Never NULL, and valid for the life of the process. */
TCB_API const tcb_allocator *tcb_huge_page_allocator(void);

TCB_END_DECLS

#endif
