// Runs a target on the files that are named, with any compiler, and prints each refusal.
#include <span>

#include "palpate/core/error.h"
#include "palpate/io/files.h"
#include "targets.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a finding should abort.
  for (const char* name : std::span(argv, argc).subspan(1)) {
    try {
      palpate::fuzz::chosen_target()(palpate::io::read_bytes(name));
    } catch (const palpate::InputError& error) {
      fmt::print("{}: {}\n", name, error.what());
    }
  }
}
