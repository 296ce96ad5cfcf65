// palpate._core: the table of commands, and a way to run one. palpate/_core.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <memory>

#include "palpate/core/error.h"
#include "palpate/core/version.h"
#include "palpate/io/table_writer.h"
#include "palpate/jobs/commands.h"
#include "palpate/jobs/material_commands.h"
#include "palpate/jobs/study_folder.h"
#include "task.h"

namespace nb = nanobind;

namespace palpate::python {
namespace {

using jobs::Job;
using jobs::Option;
using Values = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

// Paths, and so messages, need not be UTF-8. They cross as Python's own file names do.
nb::object decoded(const std::string& text) {
  return nb::steal(PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

nb::list decoded(const std::vector<std::string>& lines) {
  nb::list list;
  for (const std::string& line : lines) list.append(decoded(line));
  return list;
}

std::string encoded(nb::handle text) {
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_EncodeFSDefault(text.ptr()));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

std::vector<double> copied(const Values& values) { return {values.data(), values.data() + values.size()}; }

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const std::exception& error) {
    const nb::object type = nb::module_::import_("palpate.errors").attr(name);
    PyErr_SetObject(type.ptr(), decoded(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const ConvergenceError& error) {
    raise("ConvergenceError", error);
  } catch (const Error& error) {
    raise("Error", error);
  } catch (const Cancelled& error) {
    raise("Error", error);
  }
}

void hold(Task& task, nb::handle path, const nb::dict& channels, const std::vector<double>& sizes,
          std::vector<std::string> notes) {
  tensile::Recording recording{.geometry = {sizes.at(0), sizes.at(1), sizes.at(2), sizes.at(3), sizes.at(4)},
                               .notes = std::move(notes)};
  const auto channel = [&](const char* name, const char* unit) -> tensile::Channel {
    if (!channels.contains(name)) return {};
    const auto values = nb::cast<Values>(channels[name]);
    recording.rows = values.size();
    return {copied(values), name, unit};
  };
  recording.time = channel("time", "s");
  recording.displacement = channel("displacement", "mm");
  recording.force = channel("force", "N");
  recording.strain = channel("strain", "mm/mm");
  recording.stress = channel("stress", "kPa");
  task.tests.add(encoded(path), std::move(recording));
}

int run(Task& task, const std::string& command) {
  const auto job = std::ranges::find(jobs::commands(), command, &Job::name);
  if (job == jobs::commands().end()) throw InputError("there is no command '{}'", command);
  const nb::gil_scoped_release released;
  return task.run(*job);
}

nb::ndarray<nb::numpy, double> stress(Task& task, const Values& deformation, const Values& time) {
  auto result = std::make_unique<Array>();
  {
    const nb::gil_scoped_release released;
    const Array given{{deformation.shape_ptr(), deformation.shape_ptr() + deformation.ndim()},
                      copied(deformation)};
    task.run(jobs::stress_job(given, {time.data(), time.size()}, *result));
  }
  Array* array = result.release();
  const nb::capsule owner(array, [](void* owned) noexcept { delete static_cast<Array*>(owned); });
  return {array->values.data(), array->shape.size(), array->shape.data(), owner};
}

void bind_table(nb::module_& module) {
  static constexpr std::array kinds = {"flag", "integer", "number", "numbers",
                                       "text", "texts",   "path",   "paths"};
  nb::class_<Option>(module, "Option")
      .def_ro("name", &Option::name)
      .def_prop_ro("kind",
                   [](const Option& option) { return kinds.at(static_cast<std::size_t>(option.kind)); })
      .def_ro("help", &Option::help)
      .def_ro("fallback", &Option::fallback)
      .def_ro("choices", &Option::choices)
      .def_ro("group", &Option::group)
      .def_ro("required", &Option::required)
      .def_ro("positional", &Option::positional);
  nb::class_<Job>(module, "Job")
      .def_ro("name", &Job::name)
      .def_ro("summary", &Job::summary)
      .def_ro("example", &Job::example)
      .def_prop_ro(
          "options", [](const Job& job) { return all_options(job); }, nb::rv_policy::move)
      .def_prop_ro("writes_folder", [](const Job& job) {
        return std::ranges::count(job.options, jobs::out_option().help, &Option::help) > 0;
      });
  module.def("commands", [] { return jobs::commands(); });
}

void bind_task(nb::module_& module) {
  nb::class_<Task>(module, "Task")
      .def(nb::init<>())
      .def("add_word", [](Task& task, const std::string& name,
                          nb::handle word) { task.words[name].push_back(encoded(word)); })
      .def("hold", hold)
      .def("run", run)
      .def("stress", stress)
      .def("stop", &Task::stop)
      .def_prop_ro("stopped", &Task::stopped)
      .def("take_news", [](Task& task) {
        const Task::News news = task.take_news();
        return nb::make_tuple(decoded(news.stage), news.fraction, decoded(news.printed),
                              decoded(news.warned));
      });
}

nb::dict find_studies(nb::handle path) {
  nb::dict studies;
  for (const jobs::StudyEntry& entry : jobs::find_studies(encoded(path)))
    studies[decoded(entry.name)] = decoded(entry.path.string());
  return studies;
}

}  // namespace
}  // namespace palpate::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own signature.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(palpate::python::raise_in_python);
  module.attr("version") = std::string(palpate::version());
  palpate::python::bind_table(module);
  palpate::python::bind_task(module);
  module.def("find_studies", palpate::python::find_studies);
  module.def("needs_apostrophe",
             [](nb::handle text) { return palpate::io::needs_apostrophe(palpate::python::encoded(text)); });
}
