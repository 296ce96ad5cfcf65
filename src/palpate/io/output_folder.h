#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

#include "palpate/io/files.h"
#include "palpate/io/inputs.h"

namespace palpate::io {

struct OutputFile {
  Path name;
  std::uint32_t crc32 = 0;
};

/// A run's output. Files wait in a hidden folder until `commit`, so a run that fails or is stopped leaves the
/// earlier results as they were. The folder is locked against other runs meanwhile.
class OutputFolder {
 public:
  explicit OutputFolder(Path folder);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  const Path& path() const { return folder_; }

  /// `name` is relative and may have folders in it. Callable from any thread.
  void write(const Path& name, std::string_view bytes);
  /// The same for a file too large to hold: `writer` creates it at the path that it is given.
  void write_with(const Path& name, const std::function<void(const Path&)>& writer);

  /// Those written so far, sorted by name.
  std::vector<OutputFile> files() const;

  /// Whether the folder already has this file, with this content.
  bool holds(const OutputFile& file) const;

  /// Moves the files into place, all or none. It refuses to replace one of the run's own `inputs`. It removes
  /// the files of an `earlier` run that this one did not write, but for inputs and any changed since.
  void commit(const Inputs& inputs, const std::vector<OutputFile>& earlier = {});

 private:
  /// `writer` returns the checksum.
  void stage(const Path& name, const std::function<std::uint32_t(const Path&)>& writer);

  Path folder_;
  Path staging_;
  bool created_ = false;
  int lock_ = -1;
  mutable std::mutex mutex_;
  std::map<Path, std::uint32_t> checksums_;
};

}  // namespace palpate::io
