#include "host/target/generated_code.h"

#include <fmt/core.h>

#include "common/base/digest.h"
#include "common/os/files.h"

namespace sil::target {
namespace {
namespace fs = std::filesystem;
using suite::Role;

std::vector<codegen::Argument> arguments_of(const suite::Test& test) {
  std::vector<codegen::Argument> arguments;
  for (const suite::Argument& argument : test.arguments) {
    if (test.declared[argument.declared].memory == suite::Memory::symbol) continue;
    std::vector<std::string> sizes;
    sizes.reserve(argument.dimensions.size());
    for (const suite::Expression& size : argument.dimensions) sizes.push_back(size.text());
    arguments.push_back(generated_argument(argument.name, argument.role, argument.type, sizes));
  }
  return arguments;
}

bool is_generator_runtime(const fs::path& file) {
  std::error_code absent;
  return fs::equivalent(file.parent_path(), codegen::runtime_folder(), absent);
}

}  // namespace

codegen::Argument generated_argument(const std::string& name, Role role, ElementType type,
                                     std::vector<std::string> sizes) {
  using codegen::Class;
  static const std::map<Scalar, Class> kClasses = {
      {Scalar::boolean, Class::logical}, {Scalar::i8, Class::int8},
      {Scalar::u8, Class::uint8},        {Scalar::i16, Class::int16},
      {Scalar::u16, Class::uint16},      {Scalar::i32, Class::int32},
      {Scalar::u32, Class::uint32},      {Scalar::f32, Class::single},
      {Scalar::f64, Class::float64}};
  for (std::string& size : sizes) std::erase(size, ' ');
  return {.name = name,
          .type = {kClasses.at(type.scalar), type.lanes == 2},
          .is_input = role != Role::out,
          .is_output = suite::is_output(role),
          .is_value = sizes.empty() && role == Role::value,
          .sizes = std::move(sizes)};
}

void leave_out_generated(Coverage& coverage) {
  std::erase_if(coverage.files, [](const auto& file) {
    return is_matlab(file.first) || is_generator_runtime(file.first);
  });
  coverage.omits_generated_code = true;
}

std::string text_of(const codegen::Refusal& refusal) {
  return fmt::format("{}:{}: {}", fs::proximate(*refusal.at.file).string(), refusal.at.line,
                     refusal.what());
}

GeneratedCode generated_code_of(const suite::Test& test) {
  GeneratedCode code{.origins = test.sources};
  codegen::Generated generated;
  try {
    generated = codegen::generate({.sources = test.sources,
                                   .entry = test.function,
                                   .arguments = arguments_of(test),
                                   .terminate = test.terminate});
  } catch (const codegen::Refusal& refusal) {
    code.origins.emplace_back(*refusal.at.file);
    code.refusal = {.kind = FindingKind::build_error,
                    .message = text_of(refusal),
                    .lines = {{fs::proximate(*refusal.at.file), refusal.at.line}}};
    if (!refusal.hint.empty()) code.refusal->hints = {refusal.hint};
    return code;
  }
  const std::string& text = generated.files.at(generated.source);
  const fs::path file = os::cache_folder() / "generated" / (digest_of(text) + ".cu");
  os::ensure_file(file, text);
  code.sources = {file};
  code.folders = {fs::canonical(codegen::runtime_folder())};
  for (const fs::path& source : test.sources) {
    if (!is_matlab(source) && source.extension() != ".cu") code.sources.push_back(source);
    if (std::count(code.folders.begin(), code.folders.end(), source.parent_path()) == 0)
      code.folders.push_back(source.parent_path());
  }
  code.origins.insert(code.origins.end(), generated.files_read.begin(), generated.files_read.end());
  code.function = generated.function;
  code.terminate = generated.terminate;
  code.libraries = generated.libraries;
  return code;
}

void add_matlab_line(const suite::Test& test, Finding& finding) {
  const std::size_t end = finding.message.find(".m:");
  if (!test.is_generated() || finding.kind != FindingKind::crash || !finding.lines.empty() ||
      end == std::string::npos)
    return;
  const std::string name = finding.message.substr(0, end + 2);
  const auto line = static_cast<unsigned>(std::strtoul(&finding.message[end + 3], nullptr, 10));
  for (const fs::path& source : test.sources) {
    for (const fs::path& file :
         {source.parent_path() / name, source.parent_path() / "private" / name}) {
      if (std::error_code absent; !fs::exists(file, absent)) continue;
      finding.lines = {{fs::proximate(file), line}};
      return;
    }
  }
}

}  // namespace sil::target
