#include "target-agent/tools/coverage.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "common/os/descriptor.h"
#include "target-agent/build/toolchain.h"
#include "target-agent/tools/tool.h"

namespace sil::tools {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Json = nlohmann::json;
using Function = v1::CoverageBuild::Function;

// Only a compiler's own gcov can read its notes: g++-12 has gcov-12.
fs::path find_gcov() {
  const fs::path compiler = build::host_compiler();
  const std::string name = compiler.filename().string();
  return find_tool(name.find("g++") == std::string::npos
                       ? "gcov"
                       : boost::algorithm::replace_last_copy(name, "g++", "gcov"),
                   "SIL_GCOV");
}

os::Descriptor create(const fs::path& file) {
  os::Descriptor made(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (made.get() < 0) os::throw_errno("cannot write " + file.string());
  return made;
}

Json run_gcov(const fs::path& gcov, const fs::path& notes) {
  const fs::path output = notes.string() + ".json";
  const fs::path complaints = notes.string() + ".errors";
  os::Process process(
      {{gcov.string(), "--json-format", "--stdout", "--branch-probabilities", notes.string()}},
      {{STDOUT_FILENO, create(output).get()}, {STDERR_FILENO, create(complaints).get()}});
  const auto status = process.wait_for(2min);
  Json report = Json::parse(os::read_file(output), nullptr, false);
  if (!status || !status->succeeded() || !report.contains("files")) {
    throw ToolError(fmt::format("{} failed: {}", gcov.string(), os::read_file(complaints)));
  }
  return report;
}

// A thread that a fault stopped halfway can leave gcov's arithmetic below zero.
std::uint64_t count_of(const Json& counted) {
  return std::max<std::int64_t>(0, counted.at("count").get<std::int64_t>());
}

// A call that may throw counts as a pair of branches, of which the second is marked.
void add_branches(const Json& branches, v1::FileCoverage::Line& line) {
  for (std::size_t i = 0; i < branches.size(); ++i) {
    const auto throws = [&](std::size_t at) {
      return at < branches.size() && branches[at].at("throw").get<bool>();
    };
    if (!throws(i) && !throws(i + 1)) line.add_branches(count_of(branches[i]));
  }
}

class CoverageRunner : public WatchedRunner {
 public:
  CoverageRunner(os::Command worker, supervise::Cancelled cancelled)
      : WatchedRunner(v1::TOOL_COVERAGE, std::move(cancelled)), worker_(std::move(worker)) {}

 private:
  os::Command prepare(v1::Load& request) override {
    gcov_ = find_gcov();
    if (!build_.ParseFromString(os::read_file(request.path()))) {
      throw std::invalid_argument("the build was not made for coverage");
    }
    request.set_path((folder() / "build.so").string());
    os::write_file(request.path(), build_.shared_object());
    for (const auto& note : build_.notes()) os::write_file(folder() / note.first, note.second);
    // The counters go beside the notes, whatever folder the build was made in.
    worker_.environment["GCOV_PREFIX"] = fs::absolute(folder()).string();
    worker_.environment["GCOV_PREFIX_STRIP"] = "1000";
    return worker_;
  }

  void report(v1::RunResult& last) override {
    const auto is_counters = [](const auto& entry) { return entry.path().extension() == ".gcda"; };
    if (std::none_of(fs::directory_iterator(folder()), {}, is_counters)) {
      if (!last.faults().empty()) return;
      throw ToolError("the worker left no counters for gcov");
    }
    std::vector<bool> is_compiled(build_.functions_size());
    try {
      for (const auto& note : build_.notes()) {
        const Json counted = run_gcov(gcov_, folder() / note.first);
        for (const Json& file : counted.at("files")) add_file(file, is_compiled, last);
      }
    } catch (const Json::exception& error) {
      throw ToolError(std::string("cannot read gcov's report: ") + error.what());
    }
    // gcov knows nothing of a template or an inline function that is never used.
    for (int index = 0; index < build_.functions_size(); ++index) {
      const Function& function = build_.functions(index);
      if (!is_compiled[index]) add_line(function, function.first_line(), last);
    }
  }

  void add_file(const Json& file, std::vector<bool>& is_compiled, v1::RunResult& last) const {
    const fs::path path = fs::path(file.at("file").get<std::string>()).lexically_normal();
    std::vector<int> in_file;
    for (int index = 0; index < build_.functions_size(); ++index) {
      if (fs::path(build_.functions(index).file()).lexically_normal() == path) {
        in_file.push_back(index);
      }
    }
    for (const Json& counted : file.at("lines")) {
      const auto number = counted.at("line_number").get<unsigned>();
      const Function* owner = nullptr;
      for (const int index : in_file) {
        const Function& function = build_.functions(index);
        if (number < function.first_line() || number > function.last_line()) continue;
        is_compiled[index] = true;
        if (owner == nullptr) owner = &function;
      }
      if (owner == nullptr) continue;
      v1::FileCoverage::Line& line = add_line(*owner, number, last);
      line.set_count(count_of(counted));
      if (std::count(owner->rewritten_lines().begin(), owner->rewritten_lines().end(), number) ==
          0) {
        add_branches(counted.at("branches"), line);
      }
    }
  }

  static v1::FileCoverage::Line& add_line(const Function& function, unsigned number,
                                          v1::RunResult& last) {
    if (last.coverage().empty() || last.coverage().rbegin()->file() != function.client_file()) {
      last.add_coverage()->set_file(function.client_file());
    }
    v1::FileCoverage::Line& line = *last.mutable_coverage()->rbegin()->add_lines();
    line.set_number(number);
    return line;
  }

  os::Command worker_;
  fs::path gcov_;
  v1::CoverageBuild build_;
};

}  // namespace

std::unique_ptr<supervise::CaseRunner> open_coverage(os::Command worker,
                                                     supervise::Cancelled cancelled) {
  return std::make_unique<CoverageRunner>(std::move(worker), std::move(cancelled));
}

}  // namespace sil::tools
