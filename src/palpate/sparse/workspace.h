#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "palpate/sparse/dense.h"

namespace palpate::sparse {

/// Lends large buffers and keeps them for the next borrower. An allocator hands them back to the system, and
/// faulting their pages in again can take a fifth of a fit's time.
class Workspace {
 public:
  /// The one that all factors share, which lasts as long as any of them.
  static std::shared_ptr<Workspace> shared();

  struct Return {
    Workspace* owner = nullptr;
    std::size_t capacity = 0;
    void operator()(double* data) const;
  };
  using Loan = std::unique_ptr<double[], Return>;

  /// As `allocate`. The unused half of a matrix that `is_triangular` takes no memory. Callable from any
  /// thread.
  Loan borrow(std::size_t count, bool is_triangular = false);

 private:
  std::mutex mutex_;
  /// By their capacity.
  std::multimap<std::size_t, Buffer> idle_;
};

}  // namespace palpate::sparse
