#include "palpate/jobs/tensile_files.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "palpate/core/error.h"
#include "palpate/io/specimen_sheet.h"
#include "palpate/io/tensile_file.h"
#include "palpate/jobs/earlier_run.h"

namespace palpate::jobs {
namespace {

namespace fs = std::filesystem;

/// The names of the files and folders that palpate wrote in this folder.
std::set<io::Path> own_outputs(const io::Path& folder) {
  Json record = run_record(folder);
  if (record.is_null()) return {};
  // Simulated tests are made to be read.
  if (record["command"] == "simulate" || record["command"] == "demo")
    return {"truth.csv", "labels.csv", "specimens.csv"};
  std::set<io::Path> names{"picks.csv"};
  for (const Json& output : record["outputs"]) {
    const std::string name = output.is_string() ? output.get<std::string>() : "";
    names.insert(name.substr(0, name.find('/')));
  }
  if (record["command"] == "tensile") names.insert("processed");
  return names;
}

class Search {
 public:
  explicit Search(const io::Path& skipped) {
    if (!skipped.empty()) seen_.insert(fs::weakly_canonical(skipped));
  }

  void add_file(const io::Path& path) {
    if (!seen_.insert(fs::weakly_canonical(path)).second) return;
    files.push_back({.path = path, .file = path.filename().string(), .name = path.stem().string()});
  }

  void add_folder(const io::Path& folder, const io::Path& below) {
    const io::Path real = fs::weakly_canonical(folder);
    if (!seen_.insert(real).second) return;
    std::error_code error;
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
    if (error) throw InputError("{}: cannot be searched: {}", folder.string(), error.message());
    std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) -> const std::string& {
      return entry.path().native();
    });
    const std::set<io::Path> outputs = own_outputs(folder);
    for (const fs::directory_entry& entry : entries) {
      const io::Path name = entry.path().filename();
      if (name.native().starts_with('.') || name == "__MACOSX" || outputs.contains(name)) continue;
      if (entry.is_directory(error)) {
        add_folder(entry.path(), below / name);
      } else if (is_wanted(entry, entries) &&
                 seen_.insert(entry.is_symlink() ? fs::weakly_canonical(entry) : real / name).second) {
        files.push_back({.path = entry.path(),
                         .file = (below / name).generic_string(),
                         .name = (below / name.stem()).generic_string()});
      }
    }
  }

  std::vector<TensileFile> files;

 private:
  /// A machine's native file is passed over if its export lies beside it.
  static bool is_wanted(const fs::directory_entry& entry, const std::vector<fs::directory_entry>& siblings) {
    if (!io::is_tensile_file_name(entry.path())) return false;
    if (!io::is_native_file_name(entry.path())) return true;
    const std::string stem = io::Path(entry.path()).replace_extension().native() + ".";
    return std::ranges::none_of(siblings, [&](const fs::directory_entry& other) {
      return other.path().native().starts_with(stem) && !io::is_native_file_name(other.path());
    });
  }

  std::set<std::string> seen_;
};

/// Files that share a name get their folder's name in front, or failing that keep their extension.
void make_names_unique(std::vector<TensileFile>& files) {
  std::map<std::string, std::vector<TensileFile*>> sharing;
  for (TensileFile& file : files) sharing[file.name].push_back(&file);
  for (auto& [name, namesakes] : sharing) {
    if (namesakes.size() < 2) continue;
    std::vector<io::Path> paths;
    for (const TensileFile* file : namesakes) paths.push_back(fs::absolute(file->path).lexically_normal());
    io::Path common = paths.front().parent_path();
    const auto is_outside = [&](const io::Path& path) {
      return *path.lexically_relative(common).begin() == "..";
    };
    while (std::ranges::any_of(paths, is_outside)) common = common.parent_path();
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const io::Path relative = paths[i].lexically_relative(common);
      if (relative.has_parent_path()) namesakes[i]->file = relative.generic_string();
      const auto same_stem = [&](const io::Path& other) {
        return io::Path(other).replace_extension() == io::Path(paths[i]).replace_extension();
      };
      namesakes[i]->name = std::ranges::count_if(paths, same_stem) > 1
                               ? namesakes[i]->file
                               : io::Path(namesakes[i]->file).replace_extension().generic_string();
    }
  }
}

}  // namespace

std::vector<TensileFile> find_tensile_files(std::span<const io::Path> paths, const io::Path& skipped,
                                            const HeldTests* held) {
  Search search(skipped);
  for (const io::Path& path : paths) {
    if (const tensile::Recording* recording = held != nullptr ? held->find(path) : nullptr) {
      search.files.push_back({path, path.filename().string(), path.filename().string(), recording});
      continue;
    }
    std::error_code error;
    if (!fs::exists(path, error)) throw InputError("{}: no such file or folder", path.string());
    if (fs::is_directory(path)) {
      search.add_folder(path, {});
    } else {
      search.add_file(path);
    }
  }
  if (search.files.empty()) {
    throw InputError(
        "{}: holds no tests; palpate reads delimited text (such as .csv and .txt), .xlsx and .xls",
        paths.front().string());
  }
  make_names_unique(search.files);
  return std::move(search.files);
}

bool lists_tests(const TensileFile& candidate, std::span<const TensileFile> files) {
  try {
    const io::NameIndex names(io::read_specimen_sheet(io::read_bytes(candidate.path)));
    return std::ranges::any_of(
        files, [&](const TensileFile& file) { return &file != &candidate && names.find(file.name); });
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace palpate::jobs
