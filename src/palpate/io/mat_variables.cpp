#include <fmt/format.h>
#include <matio.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <memory>
#include <mutex>
#include <optional>

#include "palpate/core/error.h"
#include "palpate/io/mat_structure.h"
#include "palpate/io/temporary_file.h"
#include "palpate/io/variable_files.h"

namespace palpate::io {
namespace {

constexpr std::size_t header_size = 128;
constexpr std::size_t tag_size = 8;
constexpr std::size_t most_unpacked_bytes = std::size_t{16} << 30;

struct Element {
  ByteSource tagged;
  bool compressed;
};

/// The top level of a version 5 file. matio would read past the end of a truncated one without a word.
std::vector<Element> top_elements(const ByteSource& source, bool big_endian) {
  std::vector<Element> elements;
  for (std::size_t offset = header_size; offset < source.size; offset += elements.back().tagged.size) {
    if (elements.size() == most_variables)
      throw InputError("is past the limit of {} variables", most_variables);
    const std::vector<double> tag = decode_numbers(source.read(offset, tag_size), 2, {'u', 4, big_endian});
    elements.push_back({source.part(offset, tag_size + static_cast<std::size_t>(tag[1])),
                        tag[0] == double{MAT_T_COMPRESSED}});
  }
  return elements;
}

/// A packed element starts with the tag of its content.
std::size_t unpacked_size(const Element& element, bool big_endian) {
  if (!element.compressed) return element.tagged.size;
  std::string tag(tag_size, '\0');
  inflating_stream(element.tagged.part(tag_size, element.tagged.size - tag_size))(tag.data(), tag_size);
  return tag_size + static_cast<std::size_t>(decode_numbers(tag, 2, {'u', 4, big_endian})[1]);
}

/// matio would unpack a variable from its start for every frame, and never reach its checksum.
void write_unpacked(const std::string& header, const std::vector<Element>& elements,
                    const std::string& name) {
  std::size_t stated = 0;
  for (const Element& element : elements) stated += unpacked_size(element, header.ends_with("MI"));
  if (stated > most_unpacked_bytes)
    throw InputError("unpacks to more than the limit of {} GiB; save it with -v7.3",
                     most_unpacked_bytes >> 30);
  std::ofstream file(name, std::ios::binary);
  file << header;
  std::string block(1 << 18, '\0');
  std::size_t written = 0;
  for (const auto& [tagged, compressed] : elements) {
    std::size_t offset = 0;
    const auto copy = [&, &whole = tagged](char* target, std::size_t count) {
      count = std::min(count, whole.size - offset);
      whole.copy(std::exchange(offset, offset + count), count, target);
      return count;
    };
    const ByteStream stream =
        compressed ? inflating_stream(tagged.part(tag_size, tagged.size - tag_size)) : copy;
    while (const std::size_t count = stream(block.data(), block.size())) {
      written += count;
      if (written > stated) refuse_as_damaged();
      if (!file.write(block.data(), count).flush())
        throw InputError("cannot be unpacked into {}; set TMPDIR to a folder with room", name);
    }
  }
}

std::optional<NumberType> number_type(matio_classes type) {
  if (type < MAT_C_DOUBLE || type > MAT_C_UINT64) return {};
  const char integer = (type - MAT_C_INT8) % 2 == 0 ? 'i' : 'u';
  return NumberType{type < MAT_C_INT8 ? 'f' : integer, Mat_SizeOfClass(type)};
}

/// Lists the arrays in one top-level variable.
struct Walk {
  std::shared_ptr<mat_t> file;
  std::size_t file_size;
  std::shared_ptr<matvar_t> top;
  Variables& variables;
  Masks masks;

  void add_array(matvar_t* variable, const std::string& name, const NumberType& type) const {
    Array::Shape shape(variable->dims, variable->dims + variable->rank);
    std::ranges::reverse(shape);
    if (checked_count(shape) > std::min<std::size_t>(file_size, INT_MAX)) refuse_as_damaged();
    const bool is_complex = variable->isComplex != 0;
    const auto read = [=, file = file, owner = top](std::size_t first, std::size_t count) {
      std::string real(count * type.size, '\0');
      std::string imaginary(is_complex ? real.size() : 0, '\0');
      mat_complex_split_t parts{real.data(), imaginary.data()};
      void* const target = is_complex ? &parts : parts.Re;
      if (Mat_VarReadDataLinear(file.get(), variable, target, first, 1, count) != 0) refuse_as_damaged();
      return Values{decode_numbers(real, count, type),
                    decode_numbers(imaginary, is_complex ? count : 0, type)};
    };
    variables.push_back({name, shape, true, is_complex, block_reader(shape, read)});
  }

  /// The indices of cells and of struct arrays all come last, as a version 7.3 file has them.
  void add(matvar_t* variable, const std::string& name, const std::string& indices, int depth) const {
    if (variable == nullptr || variable->dims == nullptr ||
        (variable->isLogical != 0 && masks == Masks::left_out) || depth > deepest_variable)
      return;
    if (variables.size() == most_variables)
      throw InputError("is past the limit of {} variables", most_variables);
    if (const auto type = number_type(variable->class_type))
      return add_array(variable, name + indices, *type);
    if (variable->data == nullptr || variable->nbytes == 0) return;
    const std::size_t count = checked_count({variable->dims, variable->dims + variable->rank});
    for (std::size_t item = 0; item < std::min(count, most_variables); ++item) {
      const std::string numbered = fmt::format("{}{{{}}}", indices, item + 1);
      if (variable->class_type == MAT_C_CELL) add(Mat_VarGetCell(variable, item), name, numbered, depth + 1);
      if (variable->class_type != MAT_C_STRUCT) continue;
      char* const* fields = Mat_VarGetStructFieldnames(variable);
      for (std::size_t field = 0; field < Mat_VarGetNumberOfFields(variable); ++field) {
        if (fields == nullptr || fields[field] == nullptr) refuse_as_damaged();
        add(Mat_VarGetStructFieldByIndex(variable, field, item), name + "." + fields[field],
            count == 1 ? indices : numbered, depth + 1);
      }
    }
  }
};

Variables matio_variables(const Path& path, Masks masks) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { Mat_LogInitFunc("palpate", [](int, char*) {}); });
  mat_t* const opened = Mat_Open(path.c_str(), MAT_ACC_RDONLY);
  if (opened == nullptr) refuse_as_damaged();
  Variables variables;
  Walk walk{{opened, Mat_Close}, std::filesystem::file_size(path), nullptr, variables, masks};
  while (matvar_t* const variable = Mat_VarReadNextInfo(opened)) {
    walk.top.reset(variable, Mat_VarFree);
    // MATLAB keeps the insides of objects in a variable without a name.
    if (variable->name != nullptr && *variable->name != '\0') walk.add(variable, variable->name, "", 0);
  }
  return variables;
}

}  // namespace

Variables mat_variables(const Path& path, Masks masks) {
  const ByteSource source = file_source(path);
  const std::string header = source.read(0, header_size);
  const bool big_endian = header.ends_with("MI");
  if (header.starts_with("\x89HDF") || header.ends_with("\2IM")) return hdf5_variables(path, masks);
  if (!big_endian && !header.ends_with("IM")) {
    check_old_mat_structure(source);
    return matio_variables(path, masks);
  }
  const std::vector<Element> elements = top_elements(source, big_endian);
  const auto checked_variables = [&](const Path& plain) {
    check_mat_structure(file_source(plain), big_endian);
    return matio_variables(plain, masks);
  };
  if (std::ranges::none_of(elements, &Element::compressed)) return checked_variables(path);
  // Its name is removed on return, and its content when the last array is.
  const TemporaryFile unpacked;
  write_unpacked(header, elements, unpacked.name);
  return checked_variables(unpacked.name);
}

}  // namespace palpate::io
