#include "palpate/jobs/table_options.h"

#include "palpate/core/error.h"
#include "palpate/io/quantities.h"
#include "palpate/io/text_decoding.h"

namespace palpate::jobs {
namespace {

using Kind = Option::Kind;

Option column_option(const std::string& quantity) {
  return {quantity + "_column", Kind::text,
          fmt::format("The heading, or position from 1, of the {} column.", quantity)};
}

Option unit_option(const std::string& quantity, std::string_view examples) {
  return {quantity + "_unit", Kind::text,
          fmt::format("The unit of {} in the files, such as {}; it replaces their own.", quantity, examples)};
}

io::ColumnChoice choice(const Settings& settings, const std::string& quantity, io::Dimension dimension) {
  io::ColumnChoice result{settings.text(quantity + "_column"), settings.text(quantity + "_unit")};
  if (!result.unit.empty()) {
    within("--" + quantity + "-unit", [&] { io::required_unit_factor(result.unit, dimension); });
  }
  return result;
}

}  // namespace

std::vector<Option> table_options() {
  return grouped(
      "Columns and units",
      {
          column_option("time"),
          column_option("displacement"),
          column_option("force"),
          column_option("strain"),
          column_option("stretch"),
          column_option("stress"),
          unit_option("time", "s, ms or min"),
          unit_option("displacement", "mm, um or in"),
          unit_option("force", "N, kN, gf or lbf"),
          unit_option("strain", "fraction or percent"),
          unit_option("stress", "kPa, MPa or psi"),
          {"true_strain", Kind::flag,
           "The files' strain column is logarithmic, though its heading does not say so."},
          {"true_stress", Kind::flag,
           "The files' stress column is Cauchy stress, though its heading does not say so."},
          {"sheet", Kind::text, "The name, or number from 1, of the one worksheet to read in each workbook."},
          {"decimal_mark",
           Kind::text,
           "The decimal mark, where a file does not show it.",
           "",
           {"point", "comma"}},
          {"encoding", Kind::text, "The text encoding, such as windows-1250, if it is detected wrongly."},
      });
}

io::TensileFileOptions tensile_file_options(const Settings& settings) {
  io::TensileFileOptions options;
  options.table.encoding = settings.text("encoding");
  if (!options.table.encoding.empty()) io::decode_text("", options.table.encoding);
  if (const std::string mark = settings.text("decimal_mark"); !mark.empty()) {
    options.table.decimal_mark = mark == "comma" ? ',' : '.';
  }
  options.table.sheet = settings.text("sheet");
  options.time = choice(settings, "time", io::Dimension::time);
  options.displacement = choice(settings, "displacement", io::Dimension::length);
  options.force = choice(settings, "force", io::Dimension::force);
  options.strain = choice(settings, "strain", io::Dimension::ratio);
  options.stress = choice(settings, "stress", io::Dimension::stress);
  options.stretch.column = settings.text("stretch_column");
  if (!options.strain.column.empty() && !options.stretch.column.empty()) {
    throw InputError("give --strain-column or --stretch-column, not both");
  }
  options.true_strain = settings.flag("true_strain");
  options.true_stress = settings.flag("true_stress");
  return options;
}

io::SpecimenSheet read_sheet_beside_tests(std::string_view bytes, const io::TableOptions& tests) {
  io::TableOptions options;
  if (!tests.encoding.empty() && !io::is_unicode(bytes)) options.encoding = tests.encoding;
  try {
    return io::read_specimen_sheet(bytes, options);
  } catch (const InputError&) {
    if (tests.decimal_mark == 0) throw;
    options.decimal_mark = tests.decimal_mark;
    return io::read_specimen_sheet(bytes, options);
  }
}

}  // namespace palpate::jobs
