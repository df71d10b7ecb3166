#include "codegen/lower/program.h"

#include <utility>

#include "codegen/lower/builtins.h"
#include "codegen/syntax/parse.h"
#include "common/os/files.h"

namespace sil::codegen::lower {
namespace fs = std::filesystem;
using Kind = syntax::Expression::Kind;

Program::Program(std::vector<fs::path> sources) : sources_(std::move(sources)) {}

std::list<Program::Definition>& Program::file(const fs::path& path, const Location& user) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (!is_new) return entry->second;
  std::string text;
  try {
    text = os::read_file(path);
  } catch (const std::system_error& error) {
    throw Refusal(user, error.what());
  }
  for (syntax::Function& function : syntax::parse(std::move(text), path)) {
    for (const Definition& earlier : entry->second) {
      if (earlier.function.name == function.name)
        throw Refusal(function.at, "the function " + function.name + " is defined twice");
    }
    Definition& added = entry->second.emplace_back(std::move(function));
    added.variables = syntax::assigned_in(added.function.body);
    added.variables.insert(added.function.inputs.begin(), added.function.inputs.end());
    added.variables.insert(added.function.outputs.begin(), added.function.outputs.end());
  }
  return entry->second;
}

const Program::Definition& Program::entry() {
  return checked(
      file(sources_.at(0), {std::make_shared<const std::string>(sources_[0]), 1}).front());
}

Program::Definition* Program::look_up(const std::string& name, const Location& caller) {
  const fs::path home = *caller.file;
  for (Definition& local : file(home, caller)) {
    if (local.function.name == name) return &local;
  }
  for (const fs::path& source : sources_) {
    if (source.stem() == name) return &file(source, caller).front();
  }
  for (const fs::path& folder : {home.parent_path() / "private", home.parent_path()}) {
    std::error_code absent;
    if (fs::is_regular_file(folder / (name + ".m"), absent))
      return &file(folder / (name + ".m"), caller).front();
  }
  return nullptr;
}

const Program::Definition* Program::find(const std::string& name, const Location& caller) {
  Definition* found = look_up(name, caller);
  return found != nullptr ? &checked(*found) : nullptr;
}

const Program::Definition& Program::checked(Definition& definition) {
  if (std::exchange(definition.is_checked, true)) return definition;
  for (const char* name : {"varargin", "varargout"}) {
    if (definition.variables.contains(name)) throw refusal_of(name, definition.function.at);
  }
  static const syntax::Names kForC = {"coder.ceval", "coder.rref", "coder.wref", "coder.ref",
                                      "coder.cinclude"};
  syntax::for_each_statement(definition.function.body, [&](const syntax::Statement& statement) {
    const auto check = [&](const syntax::Expression& part) {
      if (part.kind != Kind::name && part.kind != Kind::apply) return;
      if (definition.variables.contains(part.root()) || builtins().contains(part.text) ||
          kForC.contains(part.text) || look_up(part.text, part.at) != nullptr)
        return;
      throw refusal_of(part.text, part.at);
    };
    syntax::for_each_part(statement.value, check);
    for (const syntax::Expression& target : statement.targets) syntax::for_each_part(target, check);
  });
  return definition;
}

std::vector<fs::path> Program::files_read() const {
  std::vector<fs::path> paths;
  paths.reserve(files_.size());
  for (const auto& [path, functions] : files_) paths.push_back(path);
  return paths;
}

}  // namespace sil::codegen::lower
