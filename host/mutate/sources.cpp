#include "host/mutate/sources.h"

#include "common/base/file_kinds.h"
#include "common/base/parallel.h"
#include "common/os/files.h"
#include "host/code/compiler_flags.h"
#include "host/code/kind.h"
#include "host/target/builds.h"

namespace sil::mutate {
namespace {
namespace fs = std::filesystem;

using Paths = std::vector<fs::path>;

bool holds(const Paths& paths, const fs::path& path) {
  return std::find(paths.begin(), paths.end(), path) != paths.end();
}

// A template's argument, a define or a flag may name a function too.
Names roots_of(const suite::Test& test) {
  std::string text = test.function + " " + test.init + " " + test.terminate;
  for (const std::string& flag : test.flags) text += "\n" + flag;
  for (const suite::Parameter& parameter : test.parameters) {
    if (parameter.kind != suite::Parameter::Kind::define) continue;
    for (const suite::Value& value : parameter.values) text += "\n" + value.text;
  }
  Names roots;
  const Tokens tokens = cxx::tokenize(text);
  for (const Token& token : tokens.code) {
    if (token.is_word()) roots.emplace(token.text);
  }
  return roots;
}

fs::path in_real_folder(const fs::path& file) {
  return fs::weakly_canonical(file.parent_path()) / file.filename();
}

// Each #include of one of `files` gets its path from `file`, which no include folder can override.
std::string with_direct_includes(const std::string& text, const fs::path& file, const Paths& files,
                                 const Paths& folders) {
  std::string result;
  std::size_t copied = 0;
  for (const cxx::Include& include : cxx::tokenize(text).includes) {
    Paths searched = folders;
    if (include.text[0] == '"') searched.insert(searched.begin(), file.parent_path());
    for (const fs::path& folder : searched) {
      const fs::path header =
          in_real_folder(folder / include.text.substr(1, include.text.size() - 2));
      if (!holds(files, header)) continue;
      result.append(text, copied, include.offset - copied);
      result += '"' + header.lexically_relative(file.parent_path()).string() + '"';
      copied = include.offset + include.text.size();
      break;
    }
  }
  return result.append(text, copied);
}

}  // namespace

Sources::Sources(const std::vector<plan::PlannedTest>& tests, target::AgentClient& agent)
    : tests_(tests) {
  code::SourceFiles files;
  target::Builds builds(core_count());
  std::vector<std::vector<target::Builds::Ticket>> tickets;
  std::vector<Paths> include_folders(tests.size());
  for (std::size_t test = 0; test < tests.size(); ++test) {
    const plan::PlannedTest& planned = tests[test];
    tickets.emplace_back();
    for (const auto cases : plan::by_defines(planned.cases)) {
      const code::Build build =
          code::kind_of(planned.test).to_build(planned.test, cases[0].defines, files).build;
      tickets.back().push_back(builds.ask(agent, build));
      include_folders[test] = code::unit_of(build, {}).folders;
    }
  }
  builds.start_all();
  for (std::size_t test = 0; test < tests.size(); ++test) {
    std::set<fs::path> read;
    for (const target::Builds::Ticket& ticket : tickets[test]) {
      for (const fs::path& file : builds.await(ticket).files_read.files())
        read.insert(in_real_folder(file));
    }
    Build build{{read.begin(), read.end()}, include_folders[test]};
    for (const fs::path& file : read) {
      if (!texts_.contains(file)) texts_[file] = os::read_file(file);
    }
    build_of_.push_back(std::find(builds_.begin(), builds_.end(), build) - builds_.begin());
    if (build_of_.back() == builds_.size()) builds_.push_back(std::move(build));
  }
}

std::vector<Site> Sources::sites() const {
  std::vector<std::vector<Tokens>> tokens_of_build;
  for (const Build& build : builds_) {
    std::vector<Tokens>& tokens = tokens_of_build.emplace_back();
    for (const fs::path& file : build.files) {
      tokens.push_back(is_prebuilt(file) ? Tokens() : cxx::tokenize(text_of(file)));
    }
  }
  std::map<std::tuple<fs::path, std::size_t, std::string>, Site> found;
  for (std::size_t test = 0; test < tests_.size(); ++test) {
    const Paths& files = builds_[build_of_[test]].files;
    const std::vector<Tokens>& tokens = tokens_of_build[build_of_[test]];
    const auto bodies = reachable_device_code(tokens, roots_of(tests_[test].test));
    for (std::size_t i = 0; i < files.size(); ++i) {
      for (const Mutant& mutant : find_mutants(text_of(files[i]), tokens[i], bodies[i])) {
        found.try_emplace({files[i], mutant.offset, mutant.replacement}, Site{files[i], mutant})
            .first->second.tests.push_back(test);
      }
    }
  }
  std::vector<Site> sites;
  for (auto& [place, site] : found) {
    for (std::size_t test = 0; test < tests_.size(); ++test) {
      if (holds(builds_[build_of_[test]].files, site.file) &&
          std::find(site.tests.begin(), site.tests.end(), test) == site.tests.end()) {
        site.tests.push_back(test);
      }
    }
    sites.push_back(std::move(site));
  }
  return sites;
}

std::vector<plan::PlannedTest> Sources::copy(const Site& site, const fs::path& folder) const {
  std::vector<plan::PlannedTest> copies;
  for (const std::size_t index : site.tests) {
    const Build& build = builds_[build_of_[index]];
    const fs::path root = folder / std::to_string(build_of_[index]);
    const auto copy_of = [&](const fs::path& file) { return root / file.relative_path(); };
    for (const fs::path& file : build.files) {
      if (fs::exists(copy_of(file))) continue;
      const std::string text =
          file == site.file ? site.mutant.applied_to(text_of(file)) : text_of(file);
      os::write_file(copy_of(file),
                     is_prebuilt(file)
                         ? text
                         : with_direct_includes(text, file, build.files, build.include_folders));
    }
    suite::Test& test = copies.emplace_back(tests_[index]).test;
    for (fs::path& source : test.sources) source = copy_of(in_real_folder(source));
    for (std::string& flag : test.flags) {
      if (flag.starts_with('/') && !is_prebuilt(flag) && holds(build.files, in_real_folder(flag)))
        flag = copy_of(in_real_folder(flag)).string();
    }
  }
  return copies;
}

}  // namespace sil::mutate
