// FlatBuffers: a file of column vectors, in which equal strings are stored once.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <unordered_map>

#include "stores.h"
#include "table_generated.h"

namespace
{

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

auto build_strings(FlatBufferBuilder &out, const tcb_string *values, size_t rows)
{
    std::unordered_map<std::string_view, Offset<flatbuffers::String>> shared;
    std::vector<Offset<flatbuffers::String>> offsets(rows);
    for (size_t row = 0; row < rows; row++) {
        auto &offset = shared[{values[row].data, values[row].size}];
        if (offset.IsNull())
            offset = out.CreateString(values[row].data, values[row].size);
        offsets[row] = offset;
    }
    return out.CreateVector(offsets);
}

Offset<flat::Column> build_column(FlatBufferBuilder &out, const frame_column &column, size_t rows)
{
    auto presence = column.presence ? out.CreateVector(column.presence, (rows + 7) / 8) : 0;
    const void *values = column.values;
    kind type = column.of.type;
    return flat::CreateColumn(
        out, presence,
        type == I32 ? out.CreateVector(static_cast<const int32_t *>(values), rows) : 0,
        type == I64 ? out.CreateVector(static_cast<const int64_t *>(values), rows) : 0,
        type == F64 ? out.CreateVector(static_cast<const double *>(values), rows) : 0,
        type == STRING ? build_strings(out, static_cast<const tcb_string *>(values), rows) : 0);
}

void write_table(const frame *table, const char *path)
{
    FlatBufferBuilder out(table->rows * table->column_count * 5 + 1024);
    std::vector<Offset<flat::Column>> columns(table->column_count);
    for (size_t i = 0; i < columns.size(); i++)
        columns[i] = build_column(out, table->columns[i], table->rows);
    std::vector<flat::Entry> entries;
    for (uint32_t row = 0; table->key && row < table->rows; row++)
        entries.emplace_back(static_cast<const int32_t *>(table->key->values)[row], row);
    auto index = table->key ? out.CreateVectorOfSortedStructs(&entries) : 0;
    out.Finish(flat::CreateFrame(out, out.CreateVector(columns), index));

    FILE *file = fopen(path, "wb");
    if (!file || fwrite(out.GetBufferPointer(), out.GetSize(), 1, file) != 1 || fclose(file) != 0)
        die("cannot write %s", path);
}

// Reading a small file is quicker than mapping it, for this format as for ours.
constexpr size_t least_mapped = 128 * 1024;

struct contents {
    void *bytes;
    size_t size;
};

void *open_file(const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &status) != 0)
        die("cannot open %s", path);
    size_t size = status.st_size;
    bool mapped = size >= least_mapped;
    void *bytes = mapped ? mmap(nullptr, size, PROT_READ, MAP_SHARED, fd, 0) : malloc(size);
    if (mapped ? bytes == MAP_FAILED : read(fd, bytes, size) != status.st_size)
        die("cannot read %s", path);
    close(fd);
    return new contents{bytes, size};
}

void *open_verified(const char *path)
{
    auto *file = static_cast<contents *>(open_file(path));
    flatbuffers::Verifier verifier(static_cast<const uint8_t *>(file->bytes), file->size);
    if (!flat::VerifyFrameBuffer(verifier))
        die("%s fails verification", path);
    return file;
}

void close_file(void *handle)
{
    auto *file = static_cast<contents *>(handle);
    if (file->size >= least_mapped)
        munmap(file->bytes, file->size);
    else
        free(file->bytes);
    delete file;
}

const flat::Frame *root(void *file)
{
    return flat::GetFrame(static_cast<contents *>(file)->bytes);
}

// A column's vectors, looked up once.
struct vectors {
    const uint8_t *presence;
    const flatbuffers::Vector<int32_t> *ints;
    const flatbuffers::Vector<int64_t> *longs;
    const flatbuffers::Vector<double> *doubles;
    const flatbuffers::Vector<Offset<flatbuffers::String>> *strings;

    vectors(void *file, size_t index)
    {
        const flat::Column *column = root(file)->columns()->Get(index);
        presence = column->presence() ? column->presence()->data() : nullptr;
        ints = column->ints();
        longs = column->longs();
        doubles = column->doubles();
        strings = column->strings();
    }

    uint64_t digest(size_t row) const
    {
        if (!tcb_bit(presence, row))
            return ABSENT_DIGEST;
        if (ints)
            return digest_integer(ints->Get(row));
        if (strings)
            return digest_text(strings->Get(row)->data(), strings->Get(row)->size());
        return longs ? digest_integer(longs->Get(row)) : digest_real(doubles->Get(row));
    }
};

uint64_t cell(void *file, const field *column, size_t row)
{
    return vectors(file, column->index).digest(row);
}

uint64_t cells(void *file, const field *wanted, const uint32_t *rows, size_t count)
{
    const vectors columns[MAX_FIELDS] = {
        {file, wanted[0].index}, {file, wanted[1].index}, {file, wanted[2].index}};
    uint64_t total = 0;
    for (size_t at = 0; at < count; at++)
        for (const vectors &column : columns)
            total += column.digest(rows[at]);
    return total;
}

uint64_t table_row(void *file, const char *, size_t row)
{
    uint64_t total = 0;
    for (size_t i = 0; i < root(file)->columns()->size(); i++)
        total += vectors(file, i).digest(row);
    return total;
}

template <typename Total, typename Value> double add_up(const flatbuffers::Vector<Value> *values)
{
    Total total = 0;
    for (const Value *at = values->data(), *end = at + values->size(); at < end; at++)
        total += *at;
    return static_cast<double>(total);
}

// Absent values are stored as 0, so the bitmap is not needed.
double sum(void *file, const field *wanted)
{
    vectors column(file, wanted->index);
    return column.ints ? add_up<int64_t>(column.ints) : add_up<double>(column.doubles);
}

uint64_t find(void *file, const field *, const int32_t *keys, size_t count)
{
    const auto *index = root(file)->index();
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += index->LookupByKey(keys[i])->row();
    return total;
}

} // namespace

extern "C" const store stores[] = {{FLATBUFFERS, "fb", false, write_table, open_file, close_file,
                                    cell, cells, table_row, sum, find, nullptr},
                                   {FLATBUFFERS_VERIFIED, "fb", false, write_table, open_verified,
                                    close_file, cell, nullptr, nullptr, nullptr, nullptr, nullptr},
                                   {}};
