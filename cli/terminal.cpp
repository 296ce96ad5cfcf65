#include "terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

#include "palpate/core/error.h"
#include "palpate/io/foreign_reader.h"

namespace palpate::cli {
namespace {

std::atomic<bool> interrupted;

extern "C" void interrupt(int number) {
  interrupted = true;
  std::signal(number, SIG_DFL);
}

/// The process cannot go on, but its results are safe as after any kill.
extern "C" void blame_file(int number) {
  if (const char* file = io::ForeignReader::current_file()) {
    for (const char* part :
         {"palpate: ", file,
          ": the file is damaged, and crashed the library that reads it; copy or save it again\n"})
      std::ignore = write(STDERR_FILENO, part, std::strlen(part));
    _exit(2);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

/// A progress line that redraws itself and gives way to other output.
class Screen {
 public:
  void write_line(std::FILE* stream, std::string_view line) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(progress_shown_, false)) std::fputs("\r\033[K", stderr);
    const bool written =
        std::fputs(fmt::format("{}\n", line).c_str(), stream) >= 0 && std::fflush(stream) == 0;
    // What `export` prints is its result.
    if (!written && stream == stdout && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
      throw InputError("standard output cannot be written: {}", std::generic_category().message(errno));
  }

  void show_progress(std::string_view stage, double fraction) {
    if (!is_terminal_ || stage.empty()) return;
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
    last_drawn_ = now;
    progress_shown_ = true;
    fmt::print(stderr, "\r{:3.0f}% {}\033[K", 100 * fraction, stage);
  }

 private:
  std::mutex mutex_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool progress_shown_ = false;
  std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
};

}  // namespace

jobs::Console terminal_console() {
  std::signal(SIGINT, interrupt);
  std::signal(SIGTERM, interrupt);
  // A closed pipe, as after "| head", must not end a run before its files are in place.
  std::signal(SIGPIPE, SIG_IGN);
  // Past a limit on the size of files, a write then fails with a message.
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) {
    struct sigaction earlier{};
    // A sanitizer has a handler of its own.
    if (sigaction(number, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      std::signal(number, blame_file);
  }
  const auto screen = std::make_shared<Screen>();
  return {.print = [screen](std::string_view line) { screen->write_line(stdout, line); },
          .warn = [screen](std::string_view line) { screen->write_line(stderr, line); },
          .progress = Progress([screen](std::string_view stage, double fraction) {
            if (interrupted) throw Cancelled();
            screen->show_progress(stage, fraction);
          })};
}

}  // namespace palpate::cli
