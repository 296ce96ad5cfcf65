#pragma once

#include <cstddef>
#include <memory>

// The dense kernels under the sparse factorisation. Its blocks are mostly too small for a BLAS call to pay.
namespace palpate::sparse {

/// A matrix that is read.
struct View {
  const double* data;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;

  const double& operator()(std::ptrdiff_t row, std::ptrdiff_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  View from(std::ptrdiff_t row, std::ptrdiff_t column) const {
    return {&(*this)(row, column), row_stride, column_stride};
  }
  View transposed() const { return {data, column_stride, row_stride}; }
};

/// A matrix that is written, stored by columns.
struct Block {
  double* data;
  std::ptrdiff_t stride;

  double& operator()(std::ptrdiff_t row, std::ptrdiff_t column) const { return data[row + column * stride]; }
  Block from(std::ptrdiff_t row, std::ptrdiff_t column) const { return {&(*this)(row, column), stride}; }
  View view() const { return {data, 1, stride}; }
};

struct ProductSize {
  int rows;
  int columns;
  int inner;
  /// Only the lower triangle of the result is needed; the rest may or may not change.
  bool lower = false;
};

/// c += factor * a * b; large products use all threads.
void multiply_add(ProductSize size, double factor, View a, View b, Block c);

/// The largest matrix that `invert` takes.
inline constexpr int largest_pivot_block = 96;

/// Writes the inverse of the symmetric matrix whose lower triangle is `a`. Returns false if the matrix is
/// singular, or if it should be positive `definite` and is not.
[[nodiscard]] bool invert(int size, View a, Block inverse, bool definite);

struct FreeBuffer {
  void operator()(double* data) const;
};
using Buffer = std::unique_ptr<double[], FreeBuffer>;

/// Aligned and not initialised. Freed memory is reused, which spares the page faults of fresh memory.
Buffer allocate(std::size_t count);

}  // namespace palpate::sparse
