#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <map>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/core/version.h"
#include "palpate/jobs/commands.h"
#include "terminal.h"

namespace {

using palpate::jobs::Job;
using palpate::jobs::Option;

constexpr int failed = 1;
constexpr int unusable_input = 2;
constexpr int interrupted = 130;

std::string value_name(const Option& option) {
  using enum Option::Kind;
  if (!option.choices.empty()) return fmt::format("{}", fmt::join(option.choices, "|"));
  if (option.kind == path || option.kind == paths) return "PATH";
  return option.kind == text || option.kind == texts ? "TEXT" : "NUMBER";
}

void add_option(CLI::App& command, const Option& option, palpate::jobs::Settings::Words& words) {
  const std::string help =
      option.help + (option.fallback.empty() ? "" : " Default: " + option.fallback + ".");
  const std::string group = option.group.empty() ? "Options" : option.group;
  if (option.kind == Option::Kind::flag) {
    command
        .add_flag_callback(
            option.spelling(), [&words, name = option.name] { words[name] = {"true"}; }, help)
        ->group(group);
    return;
  }
  CLI::Option* added = command.add_option(option.spelling(), help)->type_name(value_name(option));
  added->each([&words, name = option.name](const std::string& word) { words[name].push_back(word); });
  added->required(option.required)->group(group);
  // A shell's wildcard gives several paths, and all are meant for the option before them.
  if (option.is_list())
    added->expected(1, -1)->allow_extra_args(option.kind == Option::Kind::paths)->take_all();
}

/// Names the first word that the command line did not use.
void refuse_unknown(const CLI::App& app, const std::vector<std::string>& known) {
  if (app.remaining().empty()) return;
  const std::string word = app.remaining().front();
  throw palpate::InputError("'{}' was not expected; {}", word, palpate::suggestion(word, known));
}

int run(int argc, char** argv, const palpate::jobs::Console& console) {
  CLI::App app("What a soft tissue is mechanically, from force and displacement.", "palpate");
  app.set_version_flag("--version", fmt::format("palpate {}", palpate::version()));
  app.require_subcommand(0, 1)->allow_extras();
  palpate::jobs::Settings::Words words;
  std::vector<std::string> command_names;
  for (const Job& job : palpate::jobs::commands()) {
    command_names.push_back(job.name);
    CLI::App* command = app.add_subcommand(job.name, job.summary)->footer("Example:\n  " + job.example);
    for (const Option& option : all_options(job)) add_option(*command, option, words);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : unusable_input;
  }
  refuse_unknown(app, command_names);
  for (const Job& job : palpate::jobs::commands()) {
    if (!app.got_subcommand(job.name)) continue;
    std::vector<std::string> spellings;
    for (const Option& option : all_options(job)) spellings.push_back(option.spelling());
    refuse_unknown(*app.get_subcommand(job.name), spellings);
    return execute(job, words, console);
  }
  console.warn(app.help());
  return unusable_input;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only reporting an error can throw.
  const palpate::jobs::Console console = palpate::cli::terminal_console();
  try {
    return run(argc, argv, console);
  } catch (const palpate::Cancelled&) {
    console.warn("palpate: stopped; no results were written");
    return interrupted;
  } catch (const palpate::InputError& error) {
    console.warn(fmt::format("palpate: {}", error.what()));
    return unusable_input;
  } catch (const std::bad_alloc&) {
    console.warn("palpate: out of memory; no results were written");
    return failed;
  } catch (const std::exception& error) {
    console.warn(fmt::format("palpate: {}", error.what()));
    return failed;
  }
}
