#include "palpate/io/foreign_reader.h"

namespace palpate::io {
namespace {

thread_local const char* current = nullptr;

}  // namespace

thread_local Path ForeignReader::last_read;

ForeignReader::ForeignReader(const Path& file) : file_(file.string()) {
  if (current == nullptr) current = file_.c_str();
}

ForeignReader::~ForeignReader() {
  if (current == file_.c_str()) current = nullptr;
}

const char* ForeignReader::current_file() { return current; }

}  // namespace palpate::io
