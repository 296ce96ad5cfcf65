#include "palpate/io/files.h"

#include <fmt/format.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "palpate/core/error.h"
#include "palpate/io/foreign_reader.h"
#include "palpate/io/pending_file.h"

namespace palpate::io {
namespace {

constexpr std::size_t most_file_bytes = std::size_t{4} << 30;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

std::string read_bytes(const Path& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) throw InputError("{}: cannot be read: {}", path.string(), error.message());
  if (size > most_file_bytes)
    throw InputError("{}: is larger than the limit of {} GiB; split it", path.string(),
                     most_file_bytes >> 30);
  ForeignReader::last_read = path;
  std::string bytes(size, '\0');
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file || std::fread(bytes.data(), 1, size, file.get()) != size) {
    throw InputError("{}: cannot be read: {}", path.string(), last_error());
  }
  return bytes;
}

void write_bytes(const Path& path, std::string_view bytes, bool synchronise) {
  File file(std::fopen(path.c_str(), "wb"));
  // A network file system may report a full disk only when the file is closed.
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0 || (synchronise && fsync(fileno(file.get())) != 0) ||
      std::fclose(file.release()) != 0) {
    const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    throw InputError("cannot be written: {}{}", last_error(), is_full ? "; make room, and try again" : "");
  }
}

void write_atomically(const Path& path, std::string_view bytes) { PendingFile(path, bytes).commit(); }

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace palpate::io
