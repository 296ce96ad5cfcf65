// "MAT-File Format" by MathWorks: an element is a tag of its type and size, then its data, padded to 8 bytes.
// An array is an element that holds others: flags, shape, name, and then its values or the arrays in it.
#include "palpate/io/mat_structure.h"

#include <matio.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "palpate/core/error.h"
#include "palpate/io/number_type.h"

namespace palpate::io {
namespace {

constexpr std::size_t header_size = 128, tag_size = 8, most_axes = 64;
constexpr int deepest = 100;

struct Element {
  std::size_t type, start, size, end;
};

struct Checker {
  const ByteSource& file;
  bool big_endian;

  std::vector<double> words(std::size_t start, std::size_t count) const {
    return decode_numbers(file.read(start, 4 * count), count, {'u', 4, big_endian});
  }

  Element element_at(std::size_t offset) const {
    const std::vector<double> tag = words(offset, 2);
    const auto type = static_cast<std::size_t>(tag[0]), size = static_cast<std::size_t>(tag[1]);
    // Up to four bytes may stand in the tag itself.
    if (type >> 16 != 0) return {type & 0xFFFF, offset + 4, type >> 16, offset + tag_size};
    if (size > file.size) refuse_as_damaged();
    return {type, offset + tag_size, size, offset + tag_size + (size + 7) / 8 * 8};
  }

  void check_array(const Element& array, int depth) const {
    if (depth > deepest) throw InputError("is nested deeper than the limit of {} levels", deepest);
    if (array.type != MAT_T_MATRIX || array.size == 0) return;
    const Element flags = element_at(array.start), shape = element_at(flags.end);
    const auto kind = static_cast<std::size_t>(words(flags.start, 1)[0]) & 0xFF;
    if (flags.size != 8) refuse_as_damaged();
    if (kind == MAT_C_OPAQUE)
      return;  // An object of a class, which has no shape, and which matio passes over.
    if (shape.size > 4 * most_axes) refuse_as_damaged();
    std::size_t next = element_at(shape.end).end;
    if (kind != MAT_C_CELL && kind != MAT_C_STRUCT && kind != MAT_C_FUNCTION) return;
    if (shape.size < 4 || shape.size % 4 != 0) refuse_as_damaged();
    const std::vector<double> lengths = words(shape.start, shape.size / 4);
    double members = std::accumulate(lengths.begin(), lengths.end(), 1.0, std::multiplies());
    if (kind == MAT_C_STRUCT) {
      const Element name_length = element_at(next), names = element_at(name_length.end);
      members *= static_cast<double>(names.size) / std::max(words(name_length.start, 1)[0], 1.0);
      next = names.end;
    }
    for (std::size_t member = 0; static_cast<double>(member + 1) <= members; ++member) {
      if (next >= array.start + array.size) refuse_as_damaged();
      const Element inner = element_at(next);
      if (inner.type != MAT_T_MATRIX) refuse_as_damaged();
      check_array(inner, depth + 1);
      next = inner.end;
    }
  }
};

}  // namespace

void check_mat_structure(const ByteSource& file, bool big_endian) {
  const Checker checker{file, big_endian};
  for (std::size_t offset = header_size; offset < file.size;) {
    const Element element = checker.element_at(offset);
    if (element.type != MAT_T_MATRIX) refuse_as_damaged();
    checker.check_array(element, 0);
    offset = element.start + element.size;
  }
}

void check_old_mat_structure(const ByteSource& file) {
  // An array has five words: its type, rows, columns, whether it is complex, and the length of its name.
  constexpr std::size_t words = 5, types = 5000;
  constexpr std::array value_sizes{8, 4, 4, 2, 2, 1, 0, 0, 0, 0};
  for (std::size_t offset = 0; offset < file.size;) {
    std::vector<double> header = Checker{file, false}.words(offset, words);
    if (header[0] >= types) header = Checker{file, true}.words(offset, words);
    if (header[0] >= types) throw InputError("not a MAT file; save it from MATLAB with save, without -ascii");
    const int value_size = value_sizes[static_cast<std::size_t>(header[0]) / 10 % 10];
    const double size = 4 * words + header[4] + header[1] * header[2] * (header[3] != 0 ? 2 : 1) * value_size;
    if (value_size == 0 || size > static_cast<double>(file.size - offset)) refuse_as_damaged();
    offset += static_cast<std::size_t>(size);
  }
}

}  // namespace palpate::io
