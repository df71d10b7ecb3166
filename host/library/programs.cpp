#include "host/library/programs.h"

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "common/os/files.h"
#include "common/os/process.h"
#include "host/result/finding_kind.h"
#include "host/support/literal_glob.h"

namespace silpil {
namespace {
namespace fs = std::filesystem;
namespace os = sil::os;
using Words = std::vector<std::string>;

fs::path& programs() {
  static fs::path folder;
  return folder;
}

// The programs keep their own deadlines.
class Invocation {
 public:
  Invocation(const char* program, const Words& arguments, const Options& options) {
    os::Command command{{(programs() / program).string()}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    for (const std::string& folder : options.include)
      command.arguments.push_back("--include=" + folder);
    for (const std::string& define : options.defines)
      command.arguments.push_back("--define=" + define);
    // In our group, Ctrl-C reaches it too.
    command.process_group = ::getpgrp();
    const os::TemporaryFolder folder;
    const fs::path log = folder.path() / "output";
    const os::Descriptor file(::open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    os::Process process(command, {{STDOUT_FILENO, file.get()}, {STDERR_FILENO, file.get()}});
    std::optional<os::ExitStatus> status;
    while (!(status = process.wait_for(std::chrono::hours(1)))) continue;
    code = status->signal != 0 ? 128 + status->signal : status->code;
    output = os::read_file(log);
  }

  int code = 0;
  std::string output;
};

}  // namespace

void set_programs(const std::string& folder) { programs() = folder; }

Target Target::from_environment() {
  const char* value = std::getenv("SIL_TARGET");
  const std::string text = value != nullptr && *value != '\0' ? value : "auto";
  return text.starts_with("board:") ? board(text.substr(text.find(':') + 1)) : Target{text, ""};
}

std::vector<SuiteTest> list_tests(const std::string& path, const Options& options) {
  const Invocation listed("sil", {"list", "--no-cases", "--json", fs::absolute(path).string()},
                          options);
  if (listed.code != 0) throw std::runtime_error(listed.output);
  std::vector<SuiteTest> tests;
  const auto json = nlohmann::json::parse(listed.output);
  for (const auto& test : json.at("tests"))
    tests.push_back({test.at("suite"), test.at("line"), test.at("name")});
  return tests;
}

Outcome run_test(const SuiteTest& test, const Options& options) {
  return detail::run(
      {fs::absolute(test.suite).string(), "--filter=" + sil::literal_glob(test.name)}, options);
}

Outcome detail::run(const Words& arguments, const Options& options) {
  const os::TemporaryFolder folder;
  const fs::path file = folder.path() / "results.json";
  const std::string& board = options.target.board_name;
  Words words = {"run", board.empty() ? "--target=" + options.target.kind : "--board=" + board,
                 "--json", file.string()};
  for (const Words& more : {arguments, options.arguments})
    words.insert(words.end(), more.begin(), more.end());
  const Invocation invocation(board.empty() ? "sil" : "pil", words, options);

  Outcome outcome;
  outcome.report = invocation.output;
  if (!fs::exists(file)) return outcome;
  const auto results = nlohmann::json::parse(os::read_file(file));
  if (results.at("tests").size() != 1) return outcome;
  const auto& test = results.at("tests").at(0);
  for (const auto& found : test.at("findings")) {
    Finding& finding =
        outcome.findings.emplace_back(Finding{found.at("kind"), found.at("message")});
    if (found.at("lines").empty()) continue;
    finding.file = found.at("lines").at(0).at("file");
    finding.line = found.at("lines").at(0).at("line");
  }
  if (!results.at("complete")) return outcome;
  using Verdict = Outcome::Verdict;
  outcome.verdict = invocation.code == 0           ? Verdict::pass
                    : invocation.code == 1         ? Verdict::fail
                    : test.at("verdict") == "skip" ? Verdict::skip
                                                   : Verdict::error;
  return outcome;
}

bool is_kind_of_finding(const std::string& name) {
  return sil::finding_kind_named(name).has_value();
}

}  // namespace silpil
