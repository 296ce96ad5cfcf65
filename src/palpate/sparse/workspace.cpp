#include "palpate/sparse/workspace.h"

#include <tbb/scalable_allocator.h>

#include <new>

namespace palpate::sparse {
namespace {

/// The allocator reuses smaller buffers by itself.
constexpr std::size_t least_kept = 1 << 15;
/// 128 MB. What is kept adds to the peak of memory, which the largest fronts set.
constexpr std::size_t most_idle = 1 << 24;

/// Unlike `allocate`, which asks for huge pages.
double* in_small_pages(std::size_t count) {
  void* memory = scalable_aligned_malloc(count * sizeof(double), 64);
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<double*>(memory);
}

}  // namespace

std::shared_ptr<Workspace> Workspace::shared() {
  static std::mutex mutex;
  static std::weak_ptr<Workspace> current;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Workspace> workspace = current.lock();
  if (!workspace) current = workspace = std::make_shared<Workspace>();
  return workspace;
}

Workspace::Loan Workspace::borrow(std::size_t count, bool is_triangular) {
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
  return {is_triangular ? in_small_pages(capacity) : allocate(capacity).release(), {this, capacity}};
}

void Workspace::Return::operator()(double* data) const {
  Buffer buffer(data);
  if (owner == nullptr) return;
  const std::scoped_lock lock(owner->mutex_);
  std::multimap<std::size_t, Buffer>& idle = owner->idle_;
  idle.emplace(capacity, std::move(buffer));
  std::size_t total = 0;
  auto last = idle.begin();
  while (last != idle.end() && (total += last->first) <= most_idle) ++last;
  idle.erase(last, idle.end());
}

}  // namespace palpate::sparse
