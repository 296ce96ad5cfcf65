#include "palpate/inverse/normal_inverse.h"

#include <algorithm>
#include <array>

#include "palpate/core/dot.h"
#include "palpate/core/error.h"
#include "palpate/core/parallel.h"

namespace palpate::inverse {
namespace {

constexpr std::size_t sides_per_block = 64;

void factorize(sparse::Factor& factor, const sparse::Factor::Fill& fill) {
  if (!factor.factorize(fill, true))
    throw ConvergenceError("the fit's equations became singular; check the study with --check");
}

class ByUnknowns final : public NormalInverse {
 public:
  explicit ByUnknowns(const NormalMatrix& normal)
      : links_(normal.prior.links()),
        size_(std::ssize(normal.diagonal)),
        factor_(sparse::dense_pattern(size_)) {
    factorize(factor_, [&](int, std::span<double> values) {
      std::ranges::fill(values, 0.0);
      const sparse::Block matrix{values.data(), size_};
      for (const auto& [rows, weights] : normal.blocks) {
        const std::vector<double> weighted = weighted_rows(rows, weights);
        const sparse::View a{weighted.data(), size_, 1};
        sparse::multiply_add({size_, size_, static_cast<int>(rows.count()), true}, 1, a.transposed(), a,
                             matrix);
      }
      for (int i = 0; i < size_; ++i) matrix(i, i) += normal.diagonal[i];
      for (const auto& [first, second, weight] : links_) {
        matrix(first, first) += weight;
        matrix(second, second) += weight;
        matrix(second, first) -= weight;
      }
    });
  }

  std::vector<double> solve(std::span<const double> right_side) const override {
    std::vector<double> values(right_side.begin(), right_side.end());
    factor_.solve(values);
    return values;
  }

  Variances variances() const override {
    Variances result;
    factor_.visit_inverse([&](int, std::span<const double> values) {
      const sparse::View inverse{values.data(), size_, 1};
      for (int i = 0; i < size_; ++i) result.unknowns.push_back(inverse(i, i));
      for (const auto& [first, second, weight] : links_)
        result.links.push_back(inverse(first, first) + inverse(second, second) - 2 * inverse(first, second));
    });
    return result;
  }

 private:
  const std::vector<Link>& links_;
  int size_;
  sparse::Factor factor_;
};

/// Its cliques are the links, then each unknown alone.
std::shared_ptr<const sparse::Pattern> pattern_of(const Prior& prior, int size) {
  sparse::Cliques cliques;
  for (const Link& link : prior.links()) cliques.add(std::array{link.first, link.second});
  for (int unknown = 0; unknown < size; ++unknown) cliques.add(std::array{unknown});
  std::vector<sparse::Position> positions = prior.positions();
  positions.resize(size, sparse::everywhere);
  return std::make_shared<sparse::Pattern>(positions, cliques);
}

/// Woodbury's identity: the inverse is R⁻¹ - Yᵀ S⁻¹ Y, with Y = A R⁻¹ and S = I + Y Aᵀ.
class ByRows final : public NormalInverse {
 public:
  ByRows(const NormalMatrix& normal, int count)
      : links_(normal.prior.links()),
        size_(std::ssize(normal.diagonal)),
        count_(count),
        sparse_(pattern_of(normal.prior, size_)),
        inner_(sparse::dense_pattern(count)),
        responses_(sparse::allocate(static_cast<std::size_t>(size_) * count)) {
    factorize(sparse_, [&](int clique, std::span<double> matrix) {
      if (clique >= links_.size()) {
        matrix[0] = normal.diagonal[clique - links_.size()];
      } else {
        matrix[0] = matrix[3] = links_[clique].conductance;
        matrix[1] = matrix[2] = -matrix[0];
      }
    });
    factorize(inner_, [&](int, std::span<double> values) {
      std::ranges::fill(values, 0.0);
      const sparse::Block matrix{values.data(), count_};
      // From the last block back, so that each finds the responses below the diagonal.
      int first = count_;
      for (auto block = normal.blocks.rbegin(); block != normal.blocks.rend(); ++block) {
        const std::vector<double> weighted = weighted_rows(block->rows, block->weights);
        const auto own = static_cast<int>(block->rows.count());
        respond(weighted, first -= own);
        sparse::multiply_add({count_ - first, own, size_}, 1, y().view().from(first, 0),
                             {weighted.data(), 1, size_}, matrix.from(first, first));
      }
      for (int i = 0; i < count_; ++i) matrix(i, i) += 1;
    });
  }

  std::vector<double> solve(std::span<const double> right_side) const override {
    std::vector<double> values(right_side.begin(), right_side.end());
    sparse_.solve(values);
    std::vector<double> seen(count_);
    for (int i = 0; i < size_; ++i) {
#pragma omp simd
      for (int row = 0; row < count_; ++row) seen[row] += right_side[i] * y()(row, i);
    }
    inner_.solve(seen);
    parallel_chunks(size_, 256, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) values[i] -= dot(seen, column(i));
    });
    return values;
  }

  Variances variances() const override {
    Variances result{std::vector<double>(size_), std::vector<double>(links_.size())};
    sparse_.visit_inverse([&](int clique, std::span<const double> inverse) {
      if (clique < links_.size()) result.links[clique] = inverse[0] + inverse[3] - 2 * inverse[1];
      if (clique >= links_.size()) result.unknowns[clique - links_.size()] = inverse[0];
    });
    std::vector<std::vector<std::size_t>> links_from(size_);
    for (std::size_t link = 0; link < links_.size(); ++link) links_from[links_[link].first].push_back(link);
    // With Z = S⁻¹ Y, the covariance of two unknowns falls by the product of their columns of Z and Y.
    std::vector<double> falls(size_);
    parallel_chunks(size_, 4 * sides_per_block, [&](int begin, int end) {
      std::vector<double> solved(&y()(0, begin), &y()(0, end));
      inner_.solve(solved);
      for (int i = begin; i < end; ++i) {
        const auto z = std::span(solved).subspan(static_cast<std::size_t>(i - begin) * count_, count_);
        falls[i] = dot(z, column(i));
        for (const std::size_t link : links_from[i])
          result.links[link] += 2 * dot(z, column(links_[link].second));
      }
    });
    for (int i = 0; i < size_; ++i) result.unknowns[i] -= falls[i];
    for (std::size_t link = 0; link < links_.size(); ++link)
      result.links[link] -= falls[links_[link].first] + falls[links_[link].second];
    return result;
  }

 private:
  sparse::Block y() const { return {responses_.get(), count_}; }
  std::span<const double> column(int unknown) const {
    return {&y()(0, unknown), static_cast<std::size_t>(count_)};
  }

  /// Fills the rows of Y from `first` on.
  void respond(std::span<const double> rows, int first) {
    parallel_chunks(rows.size() / size_, sides_per_block, [&](std::size_t begin, std::size_t end) {
      std::vector<double> solved(&rows[begin * size_], rows.data() + end * size_);
      sparse_.solve(solved);
      for (int i = 0; i < size_; ++i) {
        for (std::size_t row = begin; row < end; ++row)
          y()(first + row, i) = solved[(row - begin) * size_ + i];
      }
    });
  }

  const std::vector<Link>& links_;
  int size_;
  int count_;
  /// Of R and of S.
  sparse::Factor sparse_;
  sparse::Factor inner_;
  sparse::Buffer responses_;
};

}  // namespace

std::unique_ptr<NormalInverse> invert(const NormalMatrix& matrix) {
  std::size_t count = 0;
  for (const NormalMatrix::Rows& block : matrix.blocks) count += block.rows.count();
  // With their variances, r rows of n unknowns take 3 r² n operations one way and n³ + r n² the other.
  if (4 * count < 3 * matrix.diagonal.size())
    return std::make_unique<ByRows>(matrix, static_cast<int>(count));
  return std::make_unique<ByUnknowns>(matrix);
}

}  // namespace palpate::inverse
