#include "host/source/preprocess.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "common/base/digest.h"
#include "common/base/file_kinds.h"
#include "common/cxx/tokens.h"
#include "common/os/files.h"
#include "common/os/make_rule.h"
#include "common/os/memo.h"
#include "common/os/observation.h"
#include "common/os/process.h"
#include "common/os/system.h"

namespace sil::source {
namespace {
namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The preprocessor of one unit, and the files that it has read so far.
class Preprocessor {
 public:
  Preprocessor(const Unit& unit, const fs::path& compiler)
      : observation_({unit.source.parent_path()}, os::Observation::Programs::build_tools),
        command_{{compiler, "-w", "-x", unit.source.extension() == ".c" ? "c" : "c++"},
                 log_.environment()} {
    Words& words = command_.arguments;
    if (is_cuda(unit.source)) {
      words.insert(words.end(), {"-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13",
                                 "-DCUDART_VERSION=13000", "-DCUDA_VERSION=13000"});
    }
    for (const fs::path& folder : unit.folders) words.push_back("-I" + folder.string());
    words.insert(words.end(), unit.arguments.begin(), unit.arguments.end());
    words.insert(words.end(), {"-isystem", blanks(), unit.source});
    fs::create_directory(blanks());
    read_.add_contents(unit.source);
  }

  // Returns the names of the headers that none of the user's folders has.
  Words list_headers() {
    Words foreign;
    for (const std::string& name : os::prerequisites_of(run({"-nostdinc", "-M", "-MG"}).text)) {
      if (fs::path(name).is_relative()) {
        foreign.push_back(name);
      } else if (fs::is_regular_file(name)) {
        read_.add_contents(name);
      }
    }
    return foreign;
  }

  Preprocessed expand() {
    Words foreign = list_headers();
    for (const std::string& header : foreign) {
      const fs::path name = fs::path(header).lexically_normal();
      // Headers choose their types by these.
      if (name == "limits.h" || name == "climits" || name == "float.h" || name == "cfloat")
        continue;
      if (name.has_filename() && *name.begin() != "..") os::write_file(blanks() / name, "");
    }
    Preprocessed result = run({"-E"});
    result.foreign_headers = std::move(foreign);
    return result;
  }

  os::Dependencies files_read() {
    std::vector<os::FileLog::Entry> entries = log_.take();
    std::erase_if(entries, [&](const os::FileLog::Entry& entry) {
      return entry.path.ends_with(".gch") || os::is_within(entry.path, scratch_.path());
    });
    observation_.add(entries);
    read_.add(observation_.users());
    return read_;
  }

 private:
  [[nodiscard]] fs::path blanks() const { return scratch_.path() / "blank"; }

  // Through its standard output, since g++ removes a file of its own after an #error.
  Preprocessed run(const Words& arguments) {
    const auto create = [&](const char* name) {
      const fs::path path = scratch_.path() / name;
      os::Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
      if (file.get() < 0) os::throw_errno("cannot write " + path.string());
      return file;
    };
    os::Command command = command_;
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    os::Process process(
        command, {{STDOUT_FILENO, create("text").get()}, {STDERR_FILENO, create("errors").get()}});
    const std::optional<os::ExitStatus> status = process.wait_for(std::chrono::minutes(2));
    const std::string errors = os::read_file(scratch_.path() / "errors");
    // What the machine has cut short must not be kept as if it were all.
    if (!status || status->signal != 0 || status->code > 1 ||
        errors.find("signal terminated") != std::string::npos ||
        errors.find("fatal error: when writing") != std::string::npos) {
      throw std::system_error(ECANCELED, std::generic_category(),
                              errors + "the preprocessor did not finish");
    }
    return {os::read_file(scratch_.path() / "text"), status->succeeded() ? "" : errors};
  }

  os::TemporaryFolder scratch_{os::scratch_folder()};
  os::FileLog log_;
  os::Observation observation_;
  os::Command command_;
  os::Dependencies read_;
};

template <class Make>
os::Memo::Entry remembered(const char* job, const Unit& unit, const fs::path& compiler,
                           const Make& make) {
  Hasher hasher;
  hasher.add_field(job).add_field(os::stamp_of("/proc/self/exe"));
  hasher.add_field(compiler.string()).add_field(os::stamp_of(compiler));
  hasher.add_field(unit.digest());
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(name);
    hasher.add_field(value != nullptr ? value : "");
  }
  const std::string key = hasher.finish();
  const os::Memo memo(os::cache_folder() / "builds");
  if (std::optional<os::Memo::Entry> known = memo.find(key)) return *std::move(known);
  Preprocessor preprocessor(unit, compiler);
  os::Memo::Entry made{make(preprocessor), preprocessor.files_read()};
  memo.keep(key, made);
  return made;
}

// `visit` gets each line, with how many headers are open after it.
template <class Visit>
void for_each_line(std::string_view text, const Visit& visit) {
  for (int depth = 0; !text.empty();) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    const std::optional<cxx::LineMarker> marker = cxx::line_marker_in(line);
    if (marker) depth += marker->step;
    visit(line, marker, depth);
  }
}

}  // namespace

std::string Unit::digest() const {
  Hasher hasher;
  hasher.add_field(source.string());
  for (const fs::path& folder : folders) hasher.add_field("-I" + folder.string());
  for (const std::string& argument : arguments) hasher.add_field(argument);
  return hasher.finish();
}

os::Dependencies files_included_by(const Unit& unit) {
  if (const std::optional<fs::path> compiler = os::find_program(os::compiler_name())) {
    return remembered("list", unit, *compiler,
                      [](Preprocessor& preprocessor) {
                        preprocessor.list_headers();
                        return std::string();
                      })
        .dependencies;
  }
  os::Dependencies alone;
  alone.add_contents(unit.source);
  return alone;
}

Preprocessed preprocess(const Unit& unit) {
  const std::optional<fs::path> compiler = os::find_program(os::compiler_name());
  if (!compiler) return {.complaint = "cannot find the C++ compiler " + os::compiler_name()};
  // The foreign headers, an empty name and the complaint, each with a NUL, and then the text.
  std::istringstream stored(remembered("expand", unit, *compiler, [](Preprocessor& preprocessor) {
                              const Preprocessed made = preprocessor.expand();
                              std::string bytes;
                              for (const std::string& name : made.foreign_headers)
                                bytes.append(name).append(1, '\0');
                              return bytes + '\0' + made.complaint + '\0' + made.text;
                            }).result);
  Preprocessed result;
  for (std::string name; std::getline(stored, name, '\0') && !name.empty();)
    result.foreign_headers.push_back(name);
  std::getline(stored, result.complaint, '\0');
  result.text = stored.view().substr(stored.tellg());
  return result;
}

std::string Preprocessed::own_text() const {
  std::string own;
  for_each_line(text, [&](std::string_view line, const auto& marker, int depth) {
    if (depth == 0 && !marker) own += line;
  });
  return own;
}

std::vector<fs::path> Preprocessed::own_headers() const {
  std::vector<fs::path> headers;
  for_each_line(text, [&](std::string_view /*line*/, const auto& marker, int depth) {
    // The empty headers count as the system's.
    if (marker && marker->step == 1 && depth == 1 && !marker->is_system_header &&
        fs::path(marker->file).is_absolute())
      headers.emplace_back(marker->file);
  });
  return headers;
}

}  // namespace sil::source
