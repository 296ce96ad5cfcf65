#include <csv.h>

#include <algorithm>
#include <array>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/io/rows.h"
#include "palpate/io/text_decoding.h"
#include "palpate/io/written_number.h"

namespace palpate::io {
namespace {

constexpr std::size_t longest_line = 1 << 20;
constexpr auto nowhere = std::string_view::npos;

/// Spaces, and the zeros and end-of-file marks that some loggers leave.
bool is_padding(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

std::string_view unpadded(std::string_view text) {
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the first line off `text`, with its end: LF, CR, CR LF, or the CR CR LF of a doubled conversion.
std::string_view take_line(std::string_view& text) {
  const std::size_t most = std::min(text.size(), longest_line);
  std::size_t size = 0;
  while (size < most && text[size] != '\n' && text[size] != '\r') ++size;
  if (size == longest_line)
    throw InputError("a line is over the limit of {} MiB, so this is no table", longest_line >> 20);
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(size);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.starts_with("\r\r\n") ? 3 : text.empty() ? 0 : 1);
  return line;
}

/// Splits records into fields. libcsv reads those with quotation marks; the rest need no copy.
class Splitter {
 public:
  explicit Splitter(char delimiter) : delimiter_(delimiter) {}

  /// Splits `line`. A quoted field may run on into `rest`, whose lines are then taken and counted.
  std::span<const Field> split(std::string_view line, std::string_view& rest, std::size_t& line_number) {
    fields_.clear();
    if (delimiter_ == ' ') {
      split_at_spaces(line);
    } else if (line.find('"') == nowhere || !split_quoted(line, rest, line_number)) {
      split_plain(line);
    }
    return fields_;
  }

 private:
  void add(std::string_view text) {
    if (fields_.size() == most_columns)
      throw InputError("a line is over the limit of {} columns", most_columns);
    fields_.push_back({unpadded(text)});
  }

  void split_plain(std::string_view line) {
    std::size_t start = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (line[i] != delimiter_) continue;
      add(line.substr(start, i - start));
      start = i + 1;
    }
    add(line.substr(start));
  }

  void split_at_spaces(std::string_view line) {
    while (!(line = unpadded(line)).empty()) {
      std::string_view word(line.begin(), std::ranges::find_if(line, is_padding));
      line.remove_prefix(word.size());
      if (word.size() >= 2 && word.starts_with('"') && word.ends_with('"'))
        word = word.substr(1, word.size() - 2);
      add(word);
    }
  }

  /// False if the quotation marks break the rules of CSV, as an inch sign does; they are then plain text.
  bool split_quoted(std::string_view line, std::string_view& rest, std::size_t& line_number) {
    constexpr std::size_t most_lines = 100;
    csv_parser parser{};
    csv_init(&parser, CSV_STRICT);
    csv_set_delim(&parser, delimiter_);
    csv_set_space_func(&parser, [](unsigned char letter) -> int { return letter == ' '; });
    unquoted_.clear();
    ends_.clear();
    ended_ = false;
    std::string_view after = rest;
    std::size_t extra_lines = 0;
    while (feed(parser, line) && feed(parser, "\n") && !ended_ && !after.empty() &&
           ++extra_lines < most_lines) {
      line = take_line(after);
    }
    csv_free(&parser);
    if (!ended_) return false;
    rest = after;
    line_number += extra_lines;
    std::size_t start = 0;
    for (const std::size_t end : ends_)
      add(std::string_view(unquoted_).substr(start, end - start)), start = end;
    return true;
  }

  bool feed(csv_parser& parser, std::string_view text) {
    const auto on_field = [](void* data, std::size_t size, void* splitter) {
      auto& self = *static_cast<Splitter*>(splitter);
      if (size > 0) self.unquoted_.append(static_cast<const char*>(data), size);
      self.ends_.push_back(self.unquoted_.size());
    };
    const auto on_record = [](int, void* splitter) { static_cast<Splitter*>(splitter)->ended_ = true; };
    return csv_parse(&parser, text.data(), text.size(), on_field, on_record, this) == text.size();
  }

  char delimiter_;
  std::vector<Field> fields_;
  std::string unquoted_;
  std::vector<std::size_t> ends_;
  bool ended_ = false;
};

/// Lines spread evenly over the text.
std::vector<std::string_view> sample_lines(std::string_view text) {
  constexpr std::size_t count = 24;
  const std::size_t stride = text.size() / count;
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (unpadded(line).empty()) continue;
    lines.push_back(line);
    if (stride <= 2 * line.size()) continue;
    text.remove_prefix(std::min(text.size(), stride - 2 * line.size()));
    take_line(text);
  }
  return lines;
}

std::size_t rows_of_numbers(const std::vector<std::string_view>& lines, char delimiter,
                            std::ptrdiff_t least) {
  Splitter splitter(delimiter);
  return std::ranges::count_if(lines, [&](std::string_view line) {
    if (line.find(delimiter) == nowhere && (delimiter != ' ' || line.find('\t') == nowhere)) return false;
    std::string_view rest;
    std::size_t line_number = 0;
    const auto fields = splitter.split(line, rest, line_number);
    const auto numbers =
        std::ranges::count_if(fields, [](const Field& f) { return parse_measure(f.text).has_value(); });
    return numbers >= least && (delimiter != ' ' || 2 * numbers > std::ssize(fields));
  });
}

/// Commas come last, since "0,5;1,5" splits into numbers at them too.
char find_delimiter(std::string_view text, char decimal_mark) {
  constexpr std::array candidates{'\t', ';', '|', ' ', ','};
  const std::vector<std::string_view> lines = sample_lines(text);
  const bool comma_is_taken = decimal_mark == ',' && text.find('"') == nowhere && text.find('.') == nowhere;
  for (const int least : {2, 1}) {
    std::array<std::size_t, candidates.size()> rows{};
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (candidates[i] != ',' || !comma_is_taken) rows[i] = rows_of_numbers(lines, candidates[i], least);
    }
    const std::size_t most = std::ranges::max(rows);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (3 * rows[i] > 2 * most) return candidates[i];
    }
  }
  return comma_is_taken ? ';' : ',';
}

void refuse_other_formats(std::string_view text) {
  const std::string_view start = text.substr(0, 4096);
  if (trimmed(text).empty()) throw InputError("the file is empty");
  const std::size_t controls =
      std::ranges::count_if(start, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); });
  const std::string opening = lower_case(unpadded(start).substr(0, 9));
  const bool markup = opening.starts_with("<?xml") || opening.starts_with("<html") || opening == "<!doctype";
  if (markup || opening.starts_with("%pdf") || controls > 2 + start.size() / 32) {
    throw InputError("this is {}, not a table; export the raw data as CSV, text or xlsx",
                     markup ? "an XML or HTML document" : "a binary file");
  }
}

class DelimitedRows final : public RowSource {
 public:
  DelimitedRows(std::string_view bytes, const TableOptions& options, char delimiter) : delimiter_(delimiter) {
    text_ = decode_text(bytes, options.encoding, storage_);
    refuse_other_formats(text_);
    // Excel's way to state the delimiter.
    std::string_view rest = text_;
    if (const std::string_view first = take_line(rest);
        first.size() == 5 && lower_case(first).starts_with("sep=")) {
      delimiter_ = first[4];
      text_ = rest;
      lines_before_ = 1;
    }
    if (delimiter_ == 0) delimiter_ = find_delimiter(text_, options.decimal_mark);
  }

  std::vector<std::string> sheet_names() const override { return {""}; }
  char delimiter() const override { return delimiter_; }

  void visit(std::size_t /*sheet*/, const RowVisitor& visitor) override {
    Splitter splitter(delimiter_);
    const bool terminated = text_.ends_with('\n') || text_.ends_with('\r');
    std::size_t line_number = lines_before_;
    for (std::string_view rest = text_; !rest.empty();) {
      Row row{.line = ++line_number, .text = take_line(rest)};
      row.fields = splitter.split(row.text, rest, line_number);
      row.unterminated = rest.empty() && !terminated;
      visitor(row);
    }
  }

 private:
  std::string storage_;
  std::string_view text_;
  char delimiter_;
  std::size_t lines_before_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_delimited(std::string_view bytes, const TableOptions& options,
                                          char delimiter) {
  return std::make_unique<DelimitedRows>(bytes, options, delimiter);
}

}  // namespace palpate::io
