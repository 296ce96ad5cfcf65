#include "palpate/review/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "palpate/core/error.h"
#include "palpate/review/picks_file.h"

namespace palpate::review {
namespace {

/// On a file of its own, since each save replaces picks.csv. The system frees it if the process is killed.
class FileLock {
 public:
  explicit FileLock(const io::Path& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    // In a shared folder it may be a colleague's.
    if (descriptor_ < 0 && errno == EACCES) {
      descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
      if (descriptor_ < 0) errno = EACCES;
    }
    while (descriptor_ < 0 || flock(descriptor_, LOCK_EX) != 0) {
      if (descriptor_ >= 0 && errno == EINTR) continue;
      const std::string cause = std::generic_category().message(errno);
      if (descriptor_ >= 0) close(descriptor_);
      throw InputError("{}: picks cannot be saved here: {}", path.parent_path().string(), cause);
    }
  }
  ~FileLock() { close(descriptor_); }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace

Store::Store(const io::Path& folder) : path_(std::filesystem::weakly_canonical(folder / picks_file_name)) {}

void Store::refresh() {
  const bool exists = std::filesystem::exists(path_);
  std::string bytes = exists ? io::read_bytes(path_) : "";
  if (!bytes.empty() && bytes == bytes_) return;
  picks_ = exists ? within(path_.string(), [&] { return read_picks(bytes); }) : Picks();
  bytes_ = std::move(bytes);
}

Picks Store::read() {
  const std::scoped_lock lock(mutex_);
  refresh();
  return picks_;
}

void Store::update(const std::function<void(Picks&)>& change) {
  const std::scoped_lock lock(mutex_);
  const FileLock file_lock(path_.parent_path() / ".picks.lock");
  refresh();
  Picks picks = picks_;
  change(picks);
  std::string bytes = picks_text(picks);
  if (bytes != bytes_) io::write_atomically(path_, bytes);
  bytes_ = std::move(bytes);
  picks_ = std::move(picks);
}

MergeCounts merge(Picks& stored, const Picks& incoming) {
  std::map<Slot, std::size_t> current;
  std::map<Slot, std::string> latest;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    const Slot slot = slot_of(stored[i]);
    if (stored[i].role != Role::replaced) current[slot] = i;
    latest[slot] = std::max(latest[slot], stored[i].saved);
  }
  MergeCounts counts;
  for (const Pick& pick : incoming) {
    if (pick.role == Role::replaced) continue;
    const Slot slot = slot_of(pick);
    const auto found = current.find(slot);
    const bool is_stored = found != current.end();
    const bool is_old = is_stored ? pick.saved <= stored[found->second].saved
                                  : latest.contains(slot) && pick.saved <= latest[slot];
    if (is_old || pick.judgement == (is_stored ? stored[found->second].judgement : Judgement())) {
      if (is_stored && !is_old) stored[found->second].saved = pick.saved;
      counts.known += pick.judgement.empty() ? 0 : 1;
      continue;
    }
    ++(is_stored ? counts.updated : counts.added);
    if (is_stored) {
      stored[found->second].role = Role::replaced;
      current.erase(found);
    }
    if (pick.judgement.empty()) continue;
    current[slot] = stored.size();
    stored.push_back(pick);
  }
  return counts;
}

}  // namespace palpate::review
