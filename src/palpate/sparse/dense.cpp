#include "palpate/sparse/dense.h"

#include <sys/mman.h>
#include <tbb/scalable_allocator.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <new>

#include "palpate/core/parallel.h"
#include "palpate/core/vectorize.h"

namespace palpate::sparse {
namespace {

// A strip of `a` this size is packed once and stays in the second-level cache.
constexpr int strip_rows = 192;
constexpr int strip_depth = 192;

template <int Lanes>
struct Lane {
  using Vector [[gnu::vector_size(8 * Lanes), gnu::aligned(8), gnu::may_alias]] = double;
};

/// Products by tiles of up to three vectors of `Lanes` numbers by `Width` columns, which fill the registers.
template <int Lanes, int Width>
struct Tiles {
  using Vector = typename Lane<Lanes>::Vector;
  static constexpr int height = 3 * Lanes;

  template <int Vectors>
  [[gnu::always_inline]] static inline void tile(ProductSize size, const double* packed, View b, Block c) {
    Vector sum[Width][Vectors] = {};
    std::ptrdiff_t offset[Width];
#pragma GCC unroll 8
    for (int j = 0; j < Width; ++j) offset[j] = std::min(j, size.columns - 1) * b.column_stride;
    for (int k = 0; k < size.inner; ++k, packed += height, b.data += b.row_stride) {
#pragma GCC unroll 8
      for (int j = 0; j < Width; ++j) {
#pragma GCC unroll 3
        for (int v = 0; v < Vectors; ++v)
          sum[j][v] += reinterpret_cast<const Vector*>(packed)[v] * b.data[offset[j]];
      }
    }
    // A last vector that is not full is added a number at a time.
    const int remainder = size.rows - (Vectors - 1) * Lanes;
#pragma GCC unroll 8
    for (int j = 0; j < Width; ++j) {
      if (j >= size.columns) break;
      Vector* column = reinterpret_cast<Vector*>(&c(0, j));
#pragma GCC unroll 2
      for (int v = 0; v < Vectors - 1; ++v) column[v] += sum[j][v];
      const Vector last = sum[j][Vectors - 1];
      if (remainder == Lanes) {
        column[Vectors - 1] += last;
      } else {
        for (int i = 0; i < remainder; ++i) c((Vectors - 1) * Lanes + i, j) += last[i];
      }
    }
  }

  [[gnu::always_inline]] static inline void pack(int rows, int inner, double factor, View a, double* packed) {
    for (int k = 0; k < inner; ++k, packed += height) {
      Vector* target = reinterpret_cast<Vector*>(packed);
      int i = 0;
      if (a.row_stride == 1) {
        for (; i + Lanes <= rows; i += Lanes)
          target[i / Lanes] = factor * *reinterpret_cast<const Vector*>(&a(i, k));
      }
      if (rows % Lanes != 0) target[rows / Lanes] = Vector{};
      for (; i < rows; ++i) packed[i] = factor * a(i, k);
    }
  }

  /// Rows from `first` of the product, at most a strip of them.
  [[gnu::always_inline]] static inline void strip(ProductSize size, int first, double factor, View a, View b,
                                                  Block c) {
    const int end = std::min(size.rows, first + strip_rows);
    const Buffer packed = allocate(std::min(size.inner, strip_depth) * (end - first + height));
    for (int k = 0; k < size.inner; k += strip_depth) {
      const int depth = std::min(strip_depth, size.inner - k);
      for (int i = first; i < end; i += height) {
        pack(std::min(height, end - i), depth, factor, a.from(i, k), &packed[(i - first) * depth]);
      }
      for (int j = 0; j < (size.lower ? std::min(end, size.columns) : size.columns); j += Width) {
        for (int i = first; i < end; i += height) {
          const ProductSize part{std::min(height, end - i), std::min(Width, size.columns - j), depth};
          if (size.lower && i + part.rows <= j) continue;
          const double* rows = &packed[(i - first) * depth];
          if (part.rows > 2 * Lanes) {
            tile<3>(part, rows, b.from(k, j), c.from(i, j));
          } else if (part.rows > Lanes) {
            tile<2>(part, rows, b.from(k, j), c.from(i, j));
          } else {
            tile<1>(part, rows, b.from(k, j), c.from(i, j));
          }
        }
      }
    }
  }
};

using StripProduct = void(ProductSize size, int first, double factor, View a, View b, Block c);

void plain_strip(ProductSize size, int first, double factor, View a, View b, Block c) {
  Tiles<2, 4>::strip(size, first, factor, a, b, c);
}

#if defined(__x86_64__)
[[gnu::target("avx2,fma")]] void avx2_strip(ProductSize size, int first, double factor, View a, View b,
                                            Block c) {
  Tiles<4, 4>::strip(size, first, factor, a, b, c);
}

[[gnu::target("avx512f")]] void avx512_strip(ProductSize size, int first, double factor, View a, View b,
                                             Block c) {
  Tiles<8, 8>::strip(size, first, factor, a, b, c);
}
#endif

StripProduct* widest_strip_product() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return avx512_strip;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return avx2_strip;
#endif
  return plain_strip;
}

/// Gauss-Jordan elimination in place, with row exchanges unless the matrix is definite. Columns are padded
/// with zeros to a multiple of eight.
PALPATE_VECTORIZED bool gauss_jordan(int size, Block a, bool definite) {
  using Vector = double __attribute__((vector_size(64), aligned(8), may_alias));
  const int vectors = static_cast<int>(a.stride) / 8;
  std::array<int, largest_pivot_block> exchanged;
  std::array<double, largest_pivot_block> column;
  std::array<double, largest_pivot_block> row;
  for (int k = 0; k < size; ++k) {
    int best = k;
    for (int i = k + 1; !definite && i < size; ++i)
      best = std::abs(a(i, k)) > std::abs(a(best, k)) ? i : best;
    exchanged[k] = best;
    const double pivot = a(best, k);
    if (!std::isnormal(pivot) || (definite && pivot < 0)) return false;
    const double reciprocal = 1 / pivot;
    for (int j = 0; j < size; ++j) {
      row[j] = a(best, j) * reciprocal;
      a(best, j) = a(k, j);
    }
    row[k] = reciprocal;
    std::memcpy(column.data(), &a(0, k), a.stride * sizeof(double));
    std::memset(&a(0, k), 0, a.stride * sizeof(double));
    for (int v = 0; v < vectors; ++v) {
      const Vector multipliers = reinterpret_cast<const Vector*>(column.data())[v];
      for (int j = 0; j < size; ++j) reinterpret_cast<Vector*>(&a(0, j))[v] -= multipliers * row[j];
    }
    for (int j = 0; j < size; ++j) a(k, j) = row[j];
  }
  for (int k = size - 1; k >= 0; --k) {
    if (exchanged[k] != k) std::swap_ranges(&a(0, k), &a(size, k), &a(0, exchanged[k]));
  }
  return true;
}

/// Faulting in a large buffer by small pages can take as long as the arithmetic on it.
void prefer_huge_pages([[maybe_unused]] char* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(memory) % page;
  if (bytes >= before + page) madvise(memory + before, (bytes - before) / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace

void multiply_add(ProductSize size, double factor, View a, View b, Block c) {
  static StripProduct* const product = widest_strip_product();
  const int strips = (size.rows + strip_rows - 1) / strip_rows;
  const bool large = static_cast<double>(size.rows) * size.columns * size.inner > 2e6;
  if (large && strips > 1) {
    parallel_for(strips,
                 [&](std::size_t i) { product(size, (strips - 1 - i) * strip_rows, factor, a, b, c); });
  } else if (large && !size.lower) {
    parallel_chunks(size.columns, strip_rows, [&](std::size_t begin, std::size_t end) {
      product({size.rows, static_cast<int>(end - begin), size.inner}, 0, factor, a, b.from(0, begin),
              c.from(0, begin));
    });
  } else {
    for (int i = 0; i < strips; ++i) product(size, i * strip_rows, factor, a, b, c);
  }
}

bool invert(int size, View a, Block inverse, bool definite) {
  alignas(64) std::array<double, largest_pivot_block * largest_pivot_block> storage;
  const Block work{storage.data(), (size + 7) / 8 * 8};
  std::fill_n(work.data, work.stride * size, 0.0);
  for (int j = 0; j < size; ++j) {
    for (int i = j; i < size; ++i) work(i, j) = work(j, i) = a(i, j);
  }
  if (!gauss_jordan(size, work, definite)) return false;
  for (int j = 0; j < size; ++j) {
    for (int i = j; i < size; ++i) inverse(i, j) = inverse(j, i) = (work(i, j) + work(j, i)) / 2;
  }
  return true;
}

void FreeBuffer::operator()(double* data) const { scalable_aligned_free(data); }

Buffer allocate(std::size_t count) {
  void* memory = scalable_aligned_malloc(std::max<std::size_t>(count, 1) * sizeof(double), 64);
  if (memory == nullptr) throw std::bad_alloc();
  prefer_huge_pages(static_cast<char*>(memory), count * sizeof(double));
  return Buffer(static_cast<double*>(memory));
}

}  // namespace palpate::sparse
