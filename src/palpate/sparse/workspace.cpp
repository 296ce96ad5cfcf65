#include "palpate/sparse/workspace.h"

namespace palpate::sparse {
namespace {

/// The allocator reuses smaller buffers by itself.
constexpr std::size_t least_kept = 1 << 15;

}  // namespace

std::shared_ptr<Workspace> Workspace::shared() {
  static std::mutex mutex;
  static std::weak_ptr<Workspace> current;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Workspace> workspace = current.lock();
  if (!workspace) current = workspace = std::make_shared<Workspace>();
  return workspace;
}

Workspace::Loan Workspace::borrow(std::size_t count) {
  if (count < least_kept) return {allocate(count).release(), {}};
  {
    const std::scoped_lock lock(mutex_);
    const auto fitting = idle_.lower_bound(count);
    if (fitting != idle_.end() && fitting->first <= 4 * count) {
      auto taken = idle_.extract(fitting);
      return {taken.mapped().release(), {this, taken.key()}};
    }
    // The new buffer will also serve for one that is a little too small.
    if (fitting != idle_.begin() && 2 * std::prev(fitting)->first > count) idle_.erase(std::prev(fitting));
  }
  const std::size_t capacity = count + count / 8;
  return {allocate(capacity).release(), {this, capacity}};
}

void Workspace::Return::operator()(double* data) const {
  Buffer buffer(data);
  if (owner == nullptr) return;
  const std::scoped_lock lock(owner->mutex_);
  owner->idle_.emplace(capacity, std::move(buffer));
}

}  // namespace palpate::sparse
