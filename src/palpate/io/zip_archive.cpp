#include "palpate/io/zip_archive.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <exception>
#include <list>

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

void add_member(const Archive& archive, const std::string& name, Source content) {
  std::tm date{.tm_mday = 1, .tm_year = 100};
  const auto index = zip_file_add(archive.get(), name.c_str(), content.release(), ZIP_FL_ENC_UTF_8);
  zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
  zip_file_set_mtime(archive.get(), index, std::mktime(&date), 0);
}

/// Writes the archive out, which frees it if it succeeds.
bool finish(Archive& archive) {
  zip_t* const closing = archive.release();
  if (zip_close(closing) != 0) archive.reset(closing);
  return !archive;
}

/// A member that exists only while libzip reads it.
struct LateMember {
  std::function<std::string()> make;
  std::string content;
  std::size_t position = 0;
  /// It cannot pass through libzip.
  std::exception_ptr failure;
};

zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  LateMember& member = *static_cast<LateMember*>(state);
  switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_OPEN:
      try {
        member.content = member.make();
      } catch (...) {
        member.failure = std::current_exception();
      }
      member.position = 0;
      return member.failure ? -1 : 0;
    case ZIP_SOURCE_READ: {
      const std::size_t count = member.content.copy(static_cast<char*>(data), length, member.position);
      member.position += count;
      return static_cast<zip_int64_t>(count);
    }
    case ZIP_SOURCE_CLOSE:
      std::string().swap(member.content);
      return 0;
    case ZIP_SOURCE_STAT:
      zip_stat_init(static_cast<zip_stat_t*>(data));
      return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
      std::ranges::copy(std::array{ZIP_ER_CANCELLED, 0}, static_cast<int*>(data));
      return 2 * sizeof(int);
    default:
      return 0;
  }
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
  const Source target = source_of({});
  Archive archive = open_archive(target, ZIP_TRUNCATE);
  for (const auto& [name, content] : members) add_member(archive, name, source_of(content));
  if (!finish(archive)) throw Error("cannot build a zip archive: {}", zip_strerror(archive.get()));
  return content_of(target);
}

void write_zip(const std::filesystem::path& path,
               const std::map<std::string, std::function<std::string()>>& members) {
  std::list<LateMember> late;
  Archive archive(zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  if (!archive) throw InputError("cannot be created");
  for (const auto& [name, make] : members) {
    LateMember& member = late.emplace_back(LateMember{make});
    add_member(archive, name, {zip_source_function_create(serve, &member, nullptr), zip_source_free});
  }
  if (finish(archive)) return;
  for (const LateMember& member : late) {
    if (member.failure) std::rethrow_exception(member.failure);
  }
  throw InputError("cannot be written: {}; make room, and try again", zip_strerror(archive.get()));
}

}  // namespace palpate::io
