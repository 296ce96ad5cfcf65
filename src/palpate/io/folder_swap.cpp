#include "palpate/io/folder_swap.h"

#include <algorithm>
#include <ranges>

#include "palpate/core/error.h"

namespace palpate::io {
namespace fs = std::filesystem;
namespace {

constexpr const char* work_name = ".palpate-partial";
constexpr const char* note_name = "PALPATE-WAS-INTERRUPTED";
constexpr const char* record_name = "run.json";
constexpr std::string_view note =
    "palpate was stopped while it moved its results into this folder, so some are missing; none is lost, and "
    "running the command again repairs it";

using Moves = std::vector<std::pair<Path, Path>>;

bool is_taken(const Path& path) { return fs::exists(fs::symlink_status(path)); }

/// A folder that is new moves as a whole. `on_clash` is told of a name that is taken, which is left alone.
template <class Clash>
void plan_merge(const Path& from, const Path& to, Moves& moves, const Clash& on_clash) {
  std::vector<Path> entries(fs::directory_iterator(from), {});
  std::ranges::partition(entries, [](const Path& entry) { return entry.filename() != record_name; });
  for (const Path& entry : entries) {
    const Path target = to / entry.filename();
    if (!is_taken(target)) {
      moves.emplace_back(entry, target);
    } else if (fs::is_directory(entry) && fs::is_directory(target)) {
      plan_merge(entry, target, moves, on_clash);
    } else {
      on_clash(target);
    }
  }
}

}  // namespace

Path staging_folder(const Path& folder) { return folder / work_name / "new"; }

void swap_files(const Path& folder, std::vector<Path> outgoing) {
  const Path work = folder / work_name;
  within(folder.string(), [&] { write_bytes(work / note_name, fmt::format("{}.\n", note), false); });
  std::ranges::partition(outgoing, [](const Path& name) { return name == record_name; });
  fs::create_directory(work / "earlier");
  Moves done;
  const auto move = [&](const Path& from, const Path& to) {
    fs::rename(from, to);
    done.emplace_back(from, to);
  };
  try {
    move(work / note_name, folder / note_name);
    for (const Path& name : outgoing) {
      if (name.has_parent_path()) fs::create_directories(work / "earlier" / name.parent_path());
      move(folder / name, work / "earlier" / name);
    }
    // From here on, a swap that is killed is completed rather than undone.
    move(staging_folder(folder), work / "ready");
    Moves incoming;
    plan_merge(work / "ready", folder, incoming, [](const Path& target) {
      throw InputError("{}: is in the way of the results; move it, or choose another --out", target.string());
    });
    for (const auto& [from, to] : incoming) move(from, to);
    fs::remove(folder / note_name);
  } catch (...) {
    for (const auto& [from, to] : done | std::views::reverse) fs::rename(to, from);
    throw;
  }
}

void settle_folder(const Path& folder) {
  const Path work = folder / work_name;
  if (is_taken(folder / note_name)) {
    const Path rest = work / (is_taken(work / "ready") ? "ready" : "earlier");
    Moves moves;
    if (is_taken(rest)) plan_merge(rest, folder, moves, [](const Path&) {});
    for (const auto& [from, to] : moves) fs::rename(from, to);
    fs::remove(folder / note_name);
  }
  fs::remove_all(work);
}

void refuse_unfinished(const Path& folder) {
  if (std::error_code ignored; fs::exists(folder / note_name, ignored))
    throw InputError("{}: {}", folder.string(), note);
}

}  // namespace palpate::io
