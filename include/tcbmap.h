/* tcbmap: memory-mapped, zero-copy tables in the TCB columnar format.
 *
 * These headers are the reference manual. Unless a function says otherwise:
 *   - its `tcb_error *` and options may be NULL, and no other pointer may;
 *   - what it hands out stays valid until the table is closed;
 *   - any number of threads may call it on one table at once, first use included;
 *   - after a failure, the contents of its output buffers are unspecified.
 */
#ifndef TCBMAP_H
#define TCBMAP_H

#include "tcbmap/array.h"
#include "tcbmap/catalog.h"
#include "tcbmap/column.h"
#include "tcbmap/constraints.h"
#include "tcbmap/cursor.h"
#include "tcbmap/dataset.h"
#include "tcbmap/filter.h"
#include "tcbmap/generated.h"
#include "tcbmap/keys.h"
#include "tcbmap/pack.h"
#include "tcbmap/presence.h"
#include "tcbmap/read.h"
#include "tcbmap/record.h"
#include "tcbmap/reload.h"
#include "tcbmap/schema.h"
#include "tcbmap/stats.h"
#include "tcbmap/status.h"
#include "tcbmap/table.h"
#include "tcbmap/threads.h"
#include "tcbmap/types.h"
#include "tcbmap/view.h"
#include "tcbmap/writer.h"

#endif
