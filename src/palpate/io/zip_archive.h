#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct zip;

namespace palpate::io {

/// A zip archive in memory. The bytes must outlive it.
class ZipArchive {
 public:
  /// All that is read from one archive may unpack to `limit` bytes.
  ZipArchive(std::string_view bytes, std::size_t limit);

  const std::vector<std::string>& names() const { return names_; }

  /// A member's content, with its checksum verified.
  std::string read(const std::string& name);

 private:
  std::shared_ptr<zip> archive_;
  std::vector<std::string> names_;
  std::size_t size_;
  std::size_t limit_;
  std::size_t unpacked_ = 0;
};

/// An uncompressed archive of (name, content) pairs. Equal content gives equal bytes.
std::string zip_bytes(const std::vector<std::pair<std::string, std::string>>& members);

/// The same as a new file. Each member is made when its turn comes, so only one is in memory.
void write_zip(const std::filesystem::path& path,
               const std::map<std::string, std::function<std::string()>>& members);

}  // namespace palpate::io
