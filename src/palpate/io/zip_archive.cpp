#include "palpate/io/zip_archive.h"

#include <zip.h>

#include <ctime>

#include "palpate/core/error.h"
#include "palpate/io/expansion.h"

namespace palpate::io {
namespace {

using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Source source_of(std::string_view bytes) {
  return {zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free};
}

/// Null if the source is no archive. The archive takes its own share in the source.
Archive open_archive(const Source& source, int flags) {
  Archive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  if (archive) zip_source_keep(source.get());
  return archive;
}

std::string content_of(const Source& source) {
  zip_stat_t status;
  zip_source_stat(source.get(), &status);
  std::string bytes(status.size, '\0');
  zip_source_open(source.get());
  zip_source_read(source.get(), bytes.data(), bytes.size());
  zip_source_close(source.get());
  return bytes;
}

}  // namespace

ZipArchive::ZipArchive(std::string_view bytes, std::size_t limit) : size_(bytes.size()), limit_(limit) {
  if (bytes.empty()) throw InputError("the file is empty");
  if (!bytes.starts_with("PK")) throw InputError("not a zip archive");
  Archive archive = open_archive(source_of(bytes), ZIP_RDONLY);
  if (!archive) throw InputError("the file is truncated or damaged; copy or save it again");
  archive_ = std::move(archive);
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) names_.emplace_back(name);
  }
}

std::string ZipArchive::read(const std::string& name) {
  zip_stat_t status;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(archive_.get(), name.c_str(), 0),
                                                                zip_fclose);
  if (!file || zip_stat(archive_.get(), name.c_str(), 0, &status) != 0) {
    throw InputError("cannot be unpacked: {}", zip_strerror(archive_.get()));
  }
  if (status.size > limit_ - unpacked_) {
    throw InputError("the file unpacks to more than the limit of {} MiB; split it", limit_ >> 20);
  }
  unpacked_ += status.size;
  check_expansion(size_, unpacked_);
  // Grown as it is read, since the stated size may be false. The checksum is tested at the end of the data.
  std::string content;
  for (std::size_t block = 1 << 22; content.size() <= status.size; block *= 2) {
    const std::size_t start = content.size();
    content.resize(std::min<std::size_t>(start + block, status.size + 1));
    const zip_int64_t count = zip_fread(file.get(), content.data() + start, content.size() - start);
    content.resize(start + std::max<zip_int64_t>(count, 0));
    if (count == 0 && start == status.size) return content;
    if (count <= 0) break;
  }
  throw InputError("the file is damaged; copy or save it again");
}

std::string zip_bytes(const std::vector<std::pair<std::string, std::string>>& members) {
  std::tm date{.tm_mday = 1, .tm_year = 100};
  const std::time_t fixed_time = std::mktime(&date);
  const Source target = source_of({});
  Archive archive = open_archive(target, ZIP_TRUNCATE);
  for (const auto& [name, content] : members) {
    const auto index =
        zip_file_add(archive.get(), name.c_str(), source_of(content).release(), ZIP_FL_ENC_UTF_8);
    zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
    zip_file_set_mtime(archive.get(), index, fixed_time, 0);
  }
  zip_t* const closing = archive.release();  // A successful close frees it.
  if (zip_close(closing) != 0) {
    archive.reset(closing);
    throw Error("cannot build a zip archive: {}", zip_strerror(closing));
  }
  return content_of(target);
}

}  // namespace palpate::io
