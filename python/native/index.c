/* tcbmap.Index: rows by key, in each part whose bounds allow the key. */
#include "native.h"

typedef struct index_object {
    member_object member;
    size_t count;
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS]; /* of part 0 */
    tcb_type types[TCB_MAX_KEY_COLUMNS];
    size_t first_number;   /* of the first of those, as a dataset counts columns */
    const tcb_index *only; /* if there is one part */
} index_object;

/* One end of a range of keys. With 0 parts it is open. */
typedef struct key_bound {
    tcb_key key[TCB_MAX_KEY_COLUMNS];
    size_t parts;
} key_bound;

typedef enum lookup_kind { EQUAL_KEY, KEY_RANGE, AT_OR_BELOW, AT_OR_ABOVE } lookup_kind;

typedef struct lookup {
    lookup_kind kind;
    bool first_only;
    key_bound low, high; /* an equal key is `low` */
    bool hopeless;       /* no key that the columns can hold would match */
} lookup;

/* Moves an integer that lies beside the key asked for onto `side` of it, if there is room. */
static bool step_to_side(const tcb_type *type, int side, tcb_key *key)
{
    uint64_t least = type->logical == TCB_UINT64 ? 0 : (uint64_t)INT64_MIN;
    uint64_t bits = (uint64_t)key->value.i64;
    key->value.i64 = (int64_t)(bits + (uint64_t)side);
    return bits != (side < 0 ? least : least - 1);
}

/* `side` is 1 for a low bound, -1 for a high one and 0 for an equal key. */
static bool parse_bound(const index_object *self, PyObject *const *given, size_t parts, int side,
                        key_bound *bound, bool *hopeless)
{
    if (parts < 1 || parts > self->count)
        return PyErr_Format(PyExc_TypeError, "the index has %zu column(s), and got %zu value(s)",
                            self->count, parts);
    int remainder = 0;
    for (bound->parts = 0; bound->parts < parts && !remainder && !*hopeless; bound->parts++) {
        size_t i = bound->parts;
        *hopeless = given[i] == Py_None;
        if (!*hopeless && !make_constant(self->columns[i], &self->types[i], given[i], true,
                                         &bound->key[i], &remainder))
            return false;
        if (remainder && remainder != -side)
            *hopeless = !side || !step_to_side(&self->types[i], side, &bound->key[i]);
    }
    return true;
}

/* One value, or a tuple with a value for each of the first columns. */
static bool parse_packed_bound(const index_object *self, PyObject *given, int side,
                               key_bound *bound, bool *hopeless)
{
    PyObject *values[TCB_MAX_KEY_COLUMNS] = {given};
    size_t parts = PyTuple_Check(given) ? (size_t)PyTuple_Size(given) : 1;
    for (size_t i = 0; PyTuple_Check(given) && i < Py_MIN(parts, TCB_MAX_KEY_COLUMNS); i++)
        values[i] = PyTuple_GetItem(given, (Py_ssize_t)i);
    return parse_bound(self, values, parts, side, bound, hopeless);
}

static tcb_status open_index(const tcb_column *const *columns, size_t count,
                             const tcb_index **index, tcb_error *error)
{
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status status = tcb_index_on(columns, count, index, error);
    PyEval_RestoreThread(thread);
    return status;
}

/* TCB_ABSENT if the part's bounds rule out the conditions, which are on the first column. */
static tcb_status index_of_part(const index_object *self, const table_handle *handle, size_t part,
                                const tcb_condition *conditions, size_t count,
                                const tcb_index **index, tcb_error *error)
{
    *index = self->only;
    if (*index)
        return TCB_OK;
    size_t numbers[] = {self->first_number, self->first_number};
    tcb_status status =
        tcb_dataset_may_match(handle->dataset, part, numbers, conditions, count, error);
    if (status != TCB_OK)
        return status;
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < self->count; i++)
        columns[i] = column_in_part(handle, part, self->columns[i]);
    return open_index(columns, self->count, index, error);
}

static tcb_status look_up_in_part(const index_object *self, const table_handle *handle, size_t part,
                                  const lookup *wanted, tcb_matches *matches, tcb_error *error)
{
    const key_bound *low = &wanted->low;
    const key_bound *high = &wanted->high;
    tcb_condition conditions[2];
    size_t count = 0;
    if (!self->only && low->parts)
        conditions[count++] = (tcb_condition){
            .op = wanted->kind == EQUAL_KEY ? TCB_EQUAL : TCB_GREATER_OR_EQUAL, .value = *low->key};
    if (!self->only && high->parts)
        conditions[count++] = (tcb_condition){.op = TCB_LESS_OR_EQUAL, .value = *high->key};
    const tcb_index *index;
    tcb_status status = index_of_part(self, handle, part, conditions, count, &index, error);
    if (status != TCB_OK)
        return status;
    switch (wanted->kind) {
    case EQUAL_KEY: return tcb_index_find(index, low->key, low->parts, matches, error);
    case AT_OR_BELOW: return tcb_index_at_or_below(index, high->key, high->parts, matches, error);
    case AT_OR_ABOVE: return tcb_index_at_or_above(index, low->key, low->parts, matches, error);
    case KEY_RANGE: break;
    }
    return tcb_index_range(index, low->key, low->parts, high->key, high->parts, matches, error);
}

static bool append_row_number(PyObject *list, uint64_t row)
{
    PyObject *number = PyLong_FromUnsignedLongLong(row);
    bool appended = number && PyList_Append(list, number) == 0;
    Py_XDECREF(number);
    return appended;
}

static bool append_matches(const tcb_matches *matches, size_t count, uint64_t first_row,
                           PyObject *list)
{
    enum { STEP = 1024 };
    uint32_t rows[STEP];
    tcb_error error;
    for (size_t i = 0; i < count; i++) {
        if (i % STEP == 0 &&
            tcb_matches_read(matches, i, Py_MIN(count - i, STEP), rows, &error) < 0)
            return raise_error(&error);
        if (!append_row_number(list, first_row + rows[i % STEP]))
            return false;
    }
    return true;
}

/* The rows that each part found, as one answer in the order of the keys. */
static PyObject *merge_parts(const index_object *self, const lookup *wanted, PyObject *rows)
{
    PyObject *names = PyTuple_New((Py_ssize_t)self->count);
    for (size_t i = 0; names && i < self->count; i++) {
        PyObject *name = PyUnicode_FromString(tcb_column_name(self->columns[i]));
        if (!name || PyTuple_SetItem(names, (Py_ssize_t)i, name) < 0)
            Py_CLEAR(names);
    }
    return PyObject_CallMethod(convert_module, "merge_by_key", "ONOni", self->member.owner, names,
                               rows, (Py_ssize_t)wanted->high.parts, wanted->kind == AT_OR_BELOW);
}

static PyObject *list_rows(const index_object *self, const table_handle *handle,
                           const lookup *wanted)
{
    /* Rows of one whole key come in row order, so the parts need no merging. */
    bool ordered = wanted->kind == EQUAL_KEY && wanted->low.parts == self->count;
    size_t parts_with_rows = 0;
    PyObject *rows = PyList_New(0);
    for (size_t part = 0; rows && !wanted->hopeless && part < handle->part_count; part++) {
        tcb_matches matches = {0};
        tcb_error error;
        tcb_status status = look_up_in_part(self, handle, part, wanted, &matches, &error);
        if (status == TCB_ABSENT)
            continue;
        if (status < 0) {
            Py_DECREF(rows);
            return raise_error(&error);
        }
        if (!append_matches(&matches, wanted->first_only ? 1 : matches.count,
                            tcb_dataset_first_row(handle->dataset, part), rows))
            Py_CLEAR(rows);
        parts_with_rows++;
        if (ordered && wanted->first_only)
            break;
    }
    if (!rows || ordered || parts_with_rows < 2)
        return rows;
    PyObject *merged = merge_parts(self, wanted, rows);
    Py_DECREF(rows);
    return merged;
}

static PyObject *find_first_row(const index_object *self, const table_handle *handle,
                                const lookup *wanted)
{
    if (self->only && !wanted->hopeless) {
        tcb_matches matches = {0};
        tcb_error error;
        tcb_status status = look_up_in_part(self, handle, 0, wanted, &matches, &error);
        if (status < 0)
            return raise_error(&error);
        return status == TCB_OK ? PyLong_FromSize_t(matches.row) : Py_NewRef(Py_None);
    }
    PyObject *rows = list_rows(self, handle, wanted);
    PyObject *first =
        rows ? Py_NewRef(PyList_Size(rows) ? PyList_GetItem(rows, 0) : Py_None) : NULL;
    Py_XDECREF(rows);
    return first;
}

static bool parse_lookup(const index_object *self, PyObject *const *given, size_t count,
                         lookup *wanted)
{
    if (wanted->kind == KEY_RANGE)
        return (given[0] == Py_None ||
                parse_packed_bound(self, given[0], 1, &wanted->low, &wanted->hopeless)) &&
               (given[1] == Py_None ||
                parse_packed_bound(self, given[1], -1, &wanted->high, &wanted->hopeless));
    int side = wanted->kind == AT_OR_BELOW ? -1 : wanted->kind == AT_OR_ABOVE;
    key_bound *bound = side < 0 ? &wanted->high : &wanted->low;
    return count == 1 ? parse_packed_bound(self, given[0], side, bound, &wanted->hopeless)
                      : parse_bound(self, given, count, side, bound, &wanted->hopeless);
}

static PyObject *answer_lookup(PyObject *object, lookup_kind kind, bool first_only,
                               PyObject *const *given, Py_ssize_t count)
{
    const index_object *self = (index_object *)object;
    table_handle *handle = hold_table(self->member.owner);
    lookup wanted;
    wanted.kind = kind;
    wanted.first_only = first_only;
    wanted.low.parts = wanted.high.parts = 0;
    wanted.hopeless = false;
    PyObject *answer = NULL;
    if (handle && parse_lookup(self, given, (size_t)count, &wanted))
        answer = (first_only ? find_first_row : list_rows)(self, handle, &wanted);
    release_table(handle);
    return answer;
}

static PyObject *index_find(PyObject *self, PyObject *const *key, Py_ssize_t parts)
{
    return answer_lookup(self, EQUAL_KEY, true, key, parts);
}

static PyObject *index_find_all(PyObject *self, PyObject *const *key, Py_ssize_t parts)
{
    return answer_lookup(self, EQUAL_KEY, false, key, parts);
}

static PyObject *index_at_or_below(PyObject *self, PyObject *const *key, Py_ssize_t parts)
{
    return answer_lookup(self, AT_OR_BELOW, true, key, parts);
}

static PyObject *index_at_or_above(PyObject *self, PyObject *const *key, Py_ssize_t parts)
{
    return answer_lookup(self, AT_OR_ABOVE, true, key, parts);
}

static PyObject *index_range(PyObject *self, PyObject *args, PyObject *kwargs)
{
    static const char *const names[] = {"low", "high", NULL};
    PyObject *ends[] = {Py_None, Py_None};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|OO", (void *)names, &ends[0], &ends[1]))
        return NULL;
    return answer_lookup(self, KEY_RANGE, false, ends, 2);
}

/* Keys are looked up this many at a time. */
enum { KEY_BATCH = 1024 };

/* Some keys of a list, with each column's values side by side as the library wants them. */
typedef struct key_batch {
    size_t count;
    Py_ssize_t places[KEY_BATCH]; /* in the list, which may also have keys that cannot match */
    tcb_key leading[KEY_BATCH];   /* the first value of each key, to ask the parts' bounds */
    uint32_t rows[KEY_BATCH];
    tcb_key_column columns[TCB_MAX_KEY_COLUMNS];
    tcb_value values[][KEY_BATCH]; /* packed at the size of their C type */
} key_batch;

static bool add_key(const index_object *self, PyObject *given, Py_ssize_t place, key_batch *batch)
{
    key_bound bound;
    bool hopeless = false;
    if (!parse_packed_bound(self, given, 0, &bound, &hopeless))
        return false;
    if (hopeless)
        return true;
    if (bound.parts != self->count)
        return PyErr_Format(PyExc_TypeError, "each key needs %zu values, and %R has %zu",
                            self->count, given, bound.parts);
    for (size_t i = 0; i < bound.parts; i++) {
        size_t size = tcb_ctype_size(bound.key[i].as);
        batch->columns[i] = (tcb_key_column){bound.key[i].as, batch->values[i]};
        memcpy((char *)batch->values[i] + batch->count * size, &bound.key[i].value, size);
    }
    batch->leading[batch->count] = bound.key[0];
    batch->places[batch->count++] = place;
    return true;
}

/* Later parts go first, so that the first row of a key is the one that stays. */
static bool find_batch(const index_object *self, const table_handle *handle, key_batch *batch,
                       PyObject *answers)
{
    tcb_condition any = {.op = TCB_IN, .list = batch->leading, .list_count = batch->count};
    for (size_t part = handle->part_count; batch->count && part--;) {
        const tcb_index *index;
        tcb_error error;
        tcb_status status = index_of_part(self, handle, part, &any, 1, &index, &error);
        if (status == TCB_ABSENT)
            continue;
        if (status < 0 || tcb_index_find_many(index, batch->columns, self->count, batch->count,
                                              batch->rows, NULL, &error) < 0)
            return raise_error(&error);
        uint64_t first_row = tcb_dataset_first_row(handle->dataset, part);
        for (size_t i = 0; i < batch->count; i++) {
            if (batch->rows[i] == TCB_NO_ROW32)
                continue;
            PyObject *row = PyLong_FromUnsignedLongLong(first_row + batch->rows[i]);
            if (!row || PyList_SetItem(answers, batch->places[i], row) < 0)
                return false;
        }
    }
    batch->count = 0;
    return true;
}

static PyObject *find_keys(const index_object *self, const table_handle *handle, PyObject *keys)
{
    Py_ssize_t count = PyTuple_Size(keys);
    key_batch *batch = PyMem_Malloc(sizeof *batch + self->count * sizeof batch->values[0]);
    if (!batch)
        return PyErr_NoMemory();
    batch->count = 0;
    PyObject *answers = PyList_New(count);
    for (Py_ssize_t i = 0; answers && i < count; i++)
        PyList_SetItem(answers, i, Py_NewRef(Py_None));
    for (Py_ssize_t i = 0; answers && i < count; i++)
        if (!add_key(self, PyTuple_GetItem(keys, i), i, batch) ||
            ((batch->count == KEY_BATCH || i == count - 1) &&
             !find_batch(self, handle, batch, answers)))
            Py_CLEAR(answers);
    PyMem_Free(batch);
    return answers;
}

static PyObject *index_find_many(PyObject *object, PyObject *given)
{
    const index_object *self = (index_object *)object;
    PyObject *keys = PyObject_CallMethod(convert_module, "make_tuple", "(O)", given);
    table_handle *handle = keys ? hold_table(self->member.owner) : NULL;
    PyObject *answers = handle ? find_keys(self, handle, keys) : NULL;
    release_table(handle);
    Py_XDECREF(keys);
    return answers;
}

static bool start_index(index_object *index, const table_handle *handle, PyObject *names)
{
    if (!find_columns(handle->first, names, index->columns))
        return false;
    index->count = (size_t)PyTuple_Size(names);
    for (size_t i = 0; i < index->count; i++) {
        index->types[i] = tcb_column_type(index->columns[i]);
        if (index->types[i].array)
            return PyErr_Format(PyExc_TypeError, "column %s holds arrays, which cannot be keys",
                                tcb_column_name(index->columns[i]));
    }
    tcb_error error;
    if (handle->part_count == 1)
        return open_index(index->columns, index->count, &index->only, &error) >= 0 ||
               raise_error(&error);
    index->first_number = column_number(index->columns[0]);
    return true;
}

static PyObject *make_index(table_object *self, table_handle *handle, PyObject *names)
{
    Py_ssize_t count = PyTuple_Size(names);
    if (count < 1 || count > TCB_MAX_KEY_COLUMNS)
        return PyErr_Format(PyExc_TypeError, "a key has 1 to %d columns", TCB_MAX_KEY_COLUMNS);
    PyObject *index = new_member(index_type, self);
    if (index && !start_index((index_object *)index, handle, names))
        Py_CLEAR(index);
    return index;
}

PyObject *table_index(PyObject *self, PyObject *names)
{
    return while_held(make_index, self, names);
}

static PyMethodDef index_methods[] = {
    {"find", AS_METHOD(index_find), METH_FASTCALL,
     "find($self, /, *key)\n--\n\nThe number of the first row with this key, or None."},
    {"find_all", AS_METHOD(index_find_all), METH_FASTCALL,
     "find_all($self, /, *key)\n--\n\nThe numbers of all rows with this key."},
    {"find_many", index_find_many, METH_O,
     "find_many($self, keys, /)\n--\n\nA list of what find() gives for each whole key of a list, a "
     "numpy array or an Arrow array. Table.select() takes it as rows."},
    {"range", AS_METHOD(index_range), METH_VARARGS | METH_KEYWORDS,
     "range($self, /, low=None, high=None)\n--\n\nThe numbers of the rows with keys from low to "
     "high, both included, in key order. None leaves an end open."},
    {"at_or_below", AS_METHOD(index_at_or_below), METH_FASTCALL,
     "at_or_below($self, /, *key)\n--\n\nThe number of the first row with the greatest key that is "
     "not above this one, or None."},
    {"at_or_above", AS_METHOD(index_at_or_above), METH_FASTCALL,
     "at_or_above($self, /, *key)\n--\n\nThe number of the first row with the least key that is "
     "not below this one, or None."},
    {0},
};

static PyType_Slot index_slots[] = {
    {Py_tp_doc, "Finds rows by key: a value for each of its columns, or for the first few."},
    {Py_tp_dealloc, dealloc_member},
    {Py_tp_methods, index_methods},
    {0},
};

PyType_Spec index_spec = {.name = "tcbmap.Index",
                          .basicsize = sizeof(index_object),
                          .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                          .slots = index_slots};
