#pragma once

#include <string_view>

#include "palpate/io/files.h"

namespace palpate::io {

/// A file's next content, on the disk beside it under a hidden name. Files that belong together are all made
/// pending before any is committed, so that a full disk changes none of them.
class PendingFile {
 public:
  PendingFile(Path path, std::string_view bytes);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  /// Replaces the file, or the one that it links to, keeping its permissions.
  void commit() const;

 private:
  Path path_, target_, hidden_;
};

}  // namespace palpate::io
