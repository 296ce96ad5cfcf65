#pragma once

#include <string>

#include "palpate/io/files.h"

namespace palpate::io {

/// Marks this thread as inside a library that a damaged file can crash, as HDF5 and FreeXL can be, so that
/// the command can still say which file it was. Of nested marks, the outermost names the file.
class ForeignReader {
 public:
  /// By default the file is the last that this thread read whole.
  explicit ForeignReader(const Path& file = last_read);
  ~ForeignReader();
  ForeignReader(const ForeignReader&) = delete;
  ForeignReader& operator=(const ForeignReader&) = delete;

  /// Null outside any. Callable from a signal handler.
  static const char* current_file();

  static thread_local Path last_read;

 private:
  std::string file_;
};

}  // namespace palpate::io
