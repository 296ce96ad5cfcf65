#include "palpate/io/pending_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <random>

#include "palpate/core/error.h"

namespace palpate::io {
namespace fs = std::filesystem;

PendingFile::PendingFile(Path path, std::string_view bytes) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status earlier = fs::status(path_, error);
  if (fs::exists(earlier) && !fs::is_regular_file(earlier))
    throw InputError("{}: cannot be written: it is not a plain file; give a file's name", path_.string());
  target_ = fs::canonical(path_, error);
  if (error) target_ = fs::absolute(path_);
  hidden_ = target_.parent_path() / fmt::format(".palpate-{}-{}", getpid(), std::random_device()());
  try {
    within(path_.string(), [&] { write_bytes(hidden_, bytes, true); });
  } catch (const InputError&) {
    fs::remove(hidden_, error);
    throw;
  }
  if (fs::exists(earlier)) fs::permissions(hidden_, earlier.permissions(), error);
}

PendingFile::~PendingFile() { unlink(hidden_.c_str()); }

void PendingFile::commit() const {
  std::error_code error;
  fs::rename(hidden_, target_, error);
  if (error) throw InputError("{}: cannot be written: {}", path_.string(), error.message());
  // The new name is on the disk only once its folder is.
  if (const int descriptor = open(target_.parent_path().c_str(), O_RDONLY); descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
}

}  // namespace palpate::io
