#include "import/chunks.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <tcbmap/threads.h>

#include "import/fork.h"

typedef struct pipeline {
    const chunk_format *format;
    atomic_bool has_failed;

    pthread_mutex_t read_lock; /* guards the next three */
    input *in;
    uint64_t chunks_cut;
    bool is_drained;

    pthread_mutex_t join_lock; /* guards the rest */
    pthread_cond_t turn_moved;
    _Atomic uint64_t chunks_joined;
    staged_table *table;
    text_buffer carry; /* an unfinished row */
    size_t carry_size;
    size_t retry_size; /* parsing a long row only when it has doubled keeps the time linear */
} pipeline;

/* What one thread has. */
typedef struct worker {
    text_buffer buffer;
    staged_table *fork; /* NULL if the thread works alone */
    chunk text;
    uint64_t number, bytes_read;
    bool was_read;
} worker;

/* Waits here are mostly shorter than waking a thread takes, so each starts without sleeping. */
enum { YIELDS_BEFORE_SLEEPING = 1000 };

static void lock_soon(pthread_mutex_t *lock)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEPING; i++, sched_yield())
        if (pthread_mutex_trylock(lock) == 0)
            return;
    pthread_mutex_lock(lock);
}

static void lock_in_turn(pipeline *line, uint64_t number)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEPING && line->chunks_joined != number; i++)
        sched_yield();
    lock_soon(&line->join_lock);
    while (line->chunks_joined != number)
        pthread_cond_wait(&line->turn_moved, &line->join_lock);
}

/* False if there is no more. */
static bool take_chunk(pipeline *line, worker *self)
{
    lock_soon(&line->read_lock);
    input *in = line->in;
    bool has_more = !line->is_drained && !line->has_failed;
    if (has_more) {
        self->number = line->chunks_cut++;
        self->text = (chunk){.is_first = self->number == 0};
        /* Reading into the thread's own buffer leaves the text in its cache. */
        if (!self->text.is_first)
            input_swap_buffer(in, &self->buffer);
        self->was_read = (self->text.is_first || input_extend(in)) &&
                         line->format->cut(line->format->context, in, &self->text);
        self->text.is_last = in->finished;
        if (!self->was_read || in->finished || self->text.end == in->at)
            self->text.end = in->end;
        char *start = in->at, *end = in->at += self->text.end - in->at;
        input_swap_buffer(in, &self->buffer);
        self->text.at = start;
        *end = '\n';
        self->bytes_read = in->bytes_read;
        line->is_drained = !self->was_read || self->text.is_last;
    }
    pthread_mutex_unlock(&line->read_lock);
    return has_more;
}

/* `text` may lie in the carry already. */
static bool add_to_carry(pipeline *line, const chunk *text)
{
    size_t size = (size_t)(text->end - text->at);
    if (line->carry_size > longest_row(line->table->options))
        return REFUSE(line->table, "line %zu: " LONG_ROW_FAULT, line->table->line);
    if (line->carry_size + size > line->carry.capacity)
        resize_text_buffer(line->table->options, &line->carry,
                           line->carry_size + line->carry_size / 2 + size);
    if (size) {
        memmove(line->carry.bytes + line->carry_size, text->at, size);
        line->carry_size += size;
        memset(line->carry.bytes + line->carry_size, '\n', INPUT_PADDING);
    }
    return true;
}

static bool keep_rest(pipeline *line, const chunk *rest)
{
    line->carry_size = 0;
    line->retry_size =
        smaller(2 * (size_t)(rest->end - rest->at), longest_row(line->table->options));
    return add_to_carry(line, rest);
}

static bool parse_in_turn(pipeline *line, chunk text)
{
    if (line->carry_size) {
        if (!add_to_carry(line, &text))
            return false;
        if (line->carry_size < line->retry_size && !text.is_last)
            return true;
        text.at = line->carry.bytes;
        text.end = text.at + line->carry_size;
    }
    return line->format->parse(line->format->context, line->table, &text) &&
           join_chunk(line->table, line->table) && keep_rest(line, &text);
}

/* `rest` is what the fork left unparsed, or NULL if the fork is of no use. */
static bool take_turn(pipeline *line, const worker *self, const chunk *rest)
{
    staged_table *table = line->table;
    if (!self->was_read)
        return REFUSE(table, "%s", line->in->failure.text);
    bool done = rest && !line->carry_size && can_join(table, self->fork)
                    ? join_chunk(table, self->fork) && keep_rest(line, rest)
                    : parse_in_turn(line, self->text);
    if (done && table->options->on_progress)
        table->options->on_progress(table->options->context, self->bytes_read, table->rows);
    return done;
}

static bool work_on_chunk(pipeline *line, worker *self)
{
    if (!take_chunk(line, self))
        return false;
    chunk rest = self->text;
    /* The checks at the end of the input need the whole table. */
    bool is_parsed = self->fork && self->was_read && !rest.is_last &&
                     line->format->parse(line->format->context, self->fork, &rest);

    lock_in_turn(line, self->number);
    if (!line->has_failed && !take_turn(line, self, is_parsed ? &rest : NULL))
        line->has_failed = true;
    if (self->fork)
        fork_table(line->table, self->fork);
    line->chunks_joined++;
    pthread_cond_broadcast(&line->turn_moved);
    pthread_mutex_unlock(&line->join_lock);
    return true;
}

static tcb_status work_with_fork(void *context, size_t index, uint32_t thread, tcb_error *error)
{
    (void)index, (void)thread, (void)error;
    pipeline *line = context;
    lock_soon(&line->join_lock);
    worker self = {.fork = fork_table(line->table, NULL)};
    pthread_mutex_unlock(&line->join_lock);
    while (work_on_chunk(line, &self))
        continue;
    import_free(self.fork);
    free_text_buffer(line->in->options, self.buffer);
    return TCB_OK;
}

static unsigned classes_never_null(const staged_table *table)
{
    unsigned null_classes = 0;
    for (size_t i = 0; i < table->options->null_word_count; i++) {
        cell word = {string_of(table->options->null_words[i]), CELL_BARE};
        null_classes |= class_of(&word, table->marks) | class_of(&word, MARKS_EITHER);
    }
    return ~null_classes | SEEN_TEXT; /* text is compared with each word */
}

bool read_chunks(staged_table *table, input *in, const chunk_format *format)
{
    pipeline line = {.format = format,
                     .in = in,
                     .table = table,
                     .read_lock = PTHREAD_MUTEX_INITIALIZER,
                     .join_lock = PTHREAD_MUTEX_INITIALIZER,
                     .turn_moved = PTHREAD_COND_INITIALIZER};
    table->never_null = classes_never_null(table);
    /* The first chunk finds the columns and their types, so a fork made before it could not be
     * joined. */
    worker alone = {0};
    work_on_chunk(&line, &alone);
    size_t each = 8 * TCB_MAX(in->window_size, USUAL_WINDOW_SIZE) +
                  2 * sizeof(staged_column) * table->column_count;
    uint32_t threads = line.is_drained ? 1 : import_thread_count(table->options, each);
    tcb_status status =
        threads > 1 ? tcb_parallel_for(threads, threads, work_with_fork, &line, NULL) : TCB_OK;
    while (work_on_chunk(&line, &alone))
        continue;
    free_text_buffer(in->options, alone.buffer);
    free_text_buffer(in->options, line.carry);
    pthread_mutex_destroy(&line.read_lock);
    pthread_mutex_destroy(&line.join_lock);
    pthread_cond_destroy(&line.turn_moved);
    return status == TCB_OK && !line.has_failed;
}
