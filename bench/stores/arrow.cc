// Arrow IPC: an uncompressed, mapped file, read without a copy. One record batch is its fastest
// form; batches of 64K rows are what Feather writes unless told otherwise.
#include <arrow/ipc/api.h>
#include <arrow/util/bit_run_reader.h>

#include "arrow_common.hh"

namespace
{

constexpr int64_t one_batch = INT32_MAX;
constexpr int64_t feather_batch = 65536;

struct ipc_file {
    std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader;
    std::shared_ptr<arrow::Table> whole;

    const arrow::Table &table()
    {
        if (!whole)
            whole = take(reader->ToTable());
        return *whole;
    }
};

ipc_file &as_file(void *file)
{
    return *static_cast<ipc_file *>(file);
}

template <int64_t batch_rows> void write_table(const frame *source, const char *path)
{
    auto table = to_table(source);
    auto out = take(arrow::io::FileOutputStream::Open(path));
    auto writer = take(arrow::ipc::MakeFileWriter(out, table->schema()));
    check(writer->WriteTable(*table, batch_rows));
    check(writer->Close());
    check(out->Close());
}

void *open_file(const char *path)
{
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    return new ipc_file{take(arrow::ipc::RecordBatchFileReader::Open(map_file(path), options)), {}};
}

void close_file(void *file)
{
    delete &as_file(file);
}

inline uint64_t digest(const arrow::Array &array, arrow::Type::type type, int64_t row)
{
    if (array.IsNull(row))
        return ABSENT_DIGEST;
    switch (type) {
    case arrow::Type::INT32:
        return digest_integer(static_cast<const arrow::Int32Array &>(array).Value(row));
    case arrow::Type::INT64:
        return digest_integer(static_cast<const arrow::Int64Array &>(array).Value(row));
    case arrow::Type::DOUBLE:
        return digest_real(static_cast<const arrow::DoubleArray &>(array).Value(row));
    default: {
        std::string_view string = static_cast<const arrow::StringArray &>(array).GetView(row);
        return digest_text(string.data(), string.size());
    }
    }
}

template <int64_t batch_rows> uint64_t cell(void *file, const field *column, size_t row)
{
    auto batch = take(as_file(file).reader->ReadRecordBatch(row / batch_rows));
    auto array = batch->column(column->index);
    return digest(*array, array->type_id(), row % batch_rows);
}

uint64_t cells(void *file, const field *wanted, const uint32_t *rows, size_t count)
{
    const arrow::Array *columns[MAX_FIELDS];
    arrow::Type::type types[MAX_FIELDS];
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        columns[i] = as_file(file).table().column(wanted[i].index)->chunk(0).get();
        types[i] = columns[i]->type_id();
    }
    uint64_t total = 0;
    for (size_t at = 0; at < count; at++)
        for (size_t i = 0; i < MAX_FIELDS; i++)
            total += digest(*columns[i], types[i], rows[at]);
    return total;
}

uint64_t table_row(void *file, const char *, size_t row)
{
    auto batch = take(as_file(file).reader->ReadRecordBatch(0));
    uint64_t total = 0;
    for (const auto &array : batch->columns())
        total += digest(*array, array->type_id(), row);
    return total;
}

double sum(void *file, const field *column)
{
    return sum_of(as_file(file).table().column(column->index));
}

size_t list_bits(const uint8_t *bitmap, size_t first, size_t count, uint32_t *rows)
{
    arrow::internal::SetBitRunReader reader(bitmap, 0, count);
    size_t found = 0;
    for (auto run = reader.NextRun(); run.length; run = reader.NextRun())
        for (int64_t i = 0; i < run.length; i++)
            rows[found++] = first + run.position + i;
    return found;
}

} // namespace

extern "C" const store stores[] = {
    {IPC, "arrow", false, write_table<one_batch>, open_file, close_file, cell<one_batch>, cells,
     table_row, sum, nullptr, list_bits},
    {IPC_BATCHED, "feather", false, write_table<feather_batch>, open_file, close_file,
     cell<feather_batch>, nullptr, nullptr, sum, nullptr, nullptr},
    {}};
