#include "palpate/io/output_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "palpate/core/error.h"
#include "palpate/io/folder_swap.h"

namespace palpate::io {
namespace fs = std::filesystem;
namespace {

/// `earlier` is the checksum of what comes before these bytes.
std::uint32_t checksum_of(std::string_view bytes, std::uint32_t earlier = 0) {
  return crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint32_t checksum_of_file(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> block;
  std::uint32_t checksum = 0;
  while (file.read(block.data(), block.size()).gcount() > 0)
    checksum = checksum_of({block.data(), static_cast<std::size_t>(file.gcount())}, checksum);
  if (!file.eof()) throw InputError("cannot be read");
  return checksum;
}

[[noreturn]] void refuse_folder(const Path& folder, const fs::filesystem_error& failure) {
  throw InputError("{}: cannot be written: {}; choose another --out", folder.string(),
                   failure.code().message());
}

}  // namespace

OutputFolder::OutputFolder(Path folder) : folder_(std::move(folder)), staging_(staging_folder(folder_)) {
  try {
    created_ = fs::create_directories(folder_);
    lock_ = open(folder_.c_str(), O_RDONLY | O_CLOEXEC);
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(lock_);
      throw InputError("{}: another run is writing here; wait for it, or choose another --out",
                       folder_.string());
    }
    settle_folder(folder_);
    fs::create_directories(staging_);
  } catch (const fs::filesystem_error& failure) {
    close(lock_);
    refuse_folder(folder_, failure);
  }
}

OutputFolder::~OutputFolder() {
  try {
    settle_folder(folder_);
    if (created_ && fs::is_empty(folder_)) fs::remove(folder_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run tries again.
  }
  close(lock_);
}

void OutputFolder::write(const Path& name, std::string_view bytes) {
  stage(name, [&](const Path& path) {
    write_bytes(path, bytes, false);
    return checksum_of(bytes);
  });
}

void OutputFolder::write_with(const Path& name, const std::function<void(const Path&)>& writer) {
  stage(name, [&](const Path& path) {
    writer(path);
    return checksum_of_file(path);
  });
}

void OutputFolder::stage(const Path& name, const std::function<std::uint32_t(const Path&)>& writer) {
  std::error_code error;
  if (name.has_parent_path()) fs::create_directories(staging_ / name.parent_path(), error);
  if (error) refuse_folder(folder_, fs::filesystem_error("", error));
  const std::uint32_t checksum = within((folder_ / name).string(), [&] { return writer(staging_ / name); });
  const std::scoped_lock lock(mutex_);
  checksums_[name] = checksum;
}

std::vector<OutputFile> OutputFolder::files() const {
  const std::scoped_lock lock(mutex_);
  std::vector<OutputFile> files;
  files.reserve(checksums_.size());
  for (const auto& [name, checksum] : checksums_) files.push_back({name, checksum});
  return files;
}

bool OutputFolder::holds(const OutputFile& file) const {
  if (file.name.is_absolute()) return false;
  std::error_code error;
  const Path path = fs::canonical(folder_, error) / file.name;
  // A name that leads anywhere else, by ".." or a link, is not this folder's.
  if (fs::canonical(path, error) != path || !fs::is_regular_file(path, error)) return false;
  try {
    return checksum_of_file(path) == file.crc32;
  } catch (const InputError&) {
    return false;
  }
}

void OutputFolder::commit(const Inputs& inputs, const std::vector<OutputFile>& earlier) try {
  std::vector<Path> stale;
  for (const OutputFile& file : earlier) {
    if (!checksums_.contains(file.name) && holds(file) && !inputs.contains(folder_ / file.name))
      stale.push_back(file.name);
  }
  std::vector<Path> outgoing = stale;
  for (const auto& [name, checksum] : checksums_) {
    const Path path = folder_ / name;
    if (const auto status = fs::symlink_status(path); !fs::exists(status) || fs::is_directory(status))
      continue;
    if (inputs.contains(path))
      throw InputError("{}: this input would be overwritten; choose another --out", path.string());
    outgoing.push_back(name);
  }
  swap_files(folder_, std::move(outgoing));
  // Then the folders that are left empty.
  std::error_code not_empty;
  for (Path& name : stale) {
    do name = name.parent_path();
    while (!name.empty() && fs::remove(folder_ / name, not_empty));
  }
} catch (const fs::filesystem_error& failure) {
  refuse_folder(folder_, failure);
}

}  // namespace palpate::io
