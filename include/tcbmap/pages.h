/* An allocator for large results that are written once, such as Arrow batches. */
#ifndef TCBMAP_PAGES_H
#define TCBMAP_PAGES_H

#include "types.h"

TCB_BEGIN_DECLS

/* Maps large requests on their own and asks the system to back them with huge pages, which makes
 * their first use several times cheaper; a request may grow by up to 2 MiB. Linux backs them at
 * once, and with small pages while huge ones prove slow to get. Up to 256 MiB that was released is
 * kept for later requests, and the system may reclaim what passes 128 MiB. Small requests go to
 * malloc. Never NULL, and valid for the life of the process. */
TCB_API const tcb_allocator *tcb_huge_page_allocator(void);

TCB_END_DECLS

#endif
