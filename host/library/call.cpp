#include "silpil/call.h"

#include "common/os/files.h"
#include "host/library/exchange.h"
#include "host/library/programs.h"

namespace silpil {
namespace {
namespace fs = std::filesystem;
using exchange::Role;

const std::string& cpp_type_of(const std::string& type) {
  static const std::map<std::string, std::string> kTypes = {{"b1", "bool"},
                                                            {"i1", "int8_t"},
                                                            {"u1", "uint8_t"},
                                                            {"i2", "int16_t"},
                                                            {"u2", "uint16_t"},
                                                            {"i4", "int32_t"},
                                                            {"u4", "uint32_t"},
                                                            {"i8", "int64_t"},
                                                            {"u8", "uint64_t"},
                                                            {"f4", "float"},
                                                            {"f8", "double"},
                                                            {"c8", "cuComplex"},
                                                            {"c16", "cuDoubleComplex"},
                                                            {"stream", "cudaStream_t"}};
  return kTypes.at(type);
}

exchange::Array sent(const Array& array) {
  return {cpp_type_of(array.type), array.size, array.bytes};
}

Role role_of(const Argument& argument) {
  static const std::map<std::string, Role> kRoles = {{"", Role::value},
                                                     {"in", Role::in},
                                                     {"out", Role::out},
                                                     {"inout", Role::inout},
                                                     {"scratch", Role::scratch}};
  return argument.array.type == "stream" ? Role::stream : kRoles.at(argument.role);
}

std::string name_of(std::size_t argument) { return "arg" + std::to_string(argument + 1); }
constexpr const char* kReturned = "returned";

// By name, in order, without their contents.
std::vector<std::pair<std::string, Array>> outputs_of(const Call& call) {
  std::vector<std::pair<std::string, Array>> outputs;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    if (argument.role.ends_with("out"))
      outputs.emplace_back(name_of(i), Array{argument.array.type, argument.array.size, ""});
  }
  if (!call.result_type.empty()) outputs.emplace_back(kReturned, Array{call.result_type, 1, ""});
  return outputs;
}

// It compares nothing, until it is given `expected` or a `reference`.
exchange::Request request_for(const Call& call) {
  exchange::Request request{.sources = call.sources,
                            .is_kernel = call.is_kernel,
                            .function = call.function,
                            .grid = call.grid,
                            .block = call.block,
                            .keys = call.keys};
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    request.arguments.push_back(
        {name_of(i), role_of(call.arguments[i]), sent(call.arguments[i].array)});
  if (!call.result_type.empty())
    request.arguments.push_back({kReturned, Role::result, {cpp_type_of(call.result_type)}});
  return request;
}

// `outputs` gets those of a call that passes, unless it is null.
Outcome make(const exchange::Request& request, const Options& options,
             exchange::Outputs* outputs = nullptr) {
  const sil::os::TemporaryFolder folder;
  exchange::write(folder.path() / exchange::kRequestFile, request);
  Outcome outcome = detail::run({"--call", folder.path().string()}, options);
  if (outcome.verdict == Outcome::Verdict::pass && outputs != nullptr)
    *outputs = exchange::read<exchange::Outputs>(folder.path() / exchange::kOutputsFile);
  // The terminal's report speaks of a suite, and of a command that repeats it.
  if (outcome.verdict == Outcome::Verdict::pass || !outcome.findings.empty())
    outcome.report.clear();
  for (const Finding& finding : outcome.findings) {
    if (finding.line > 0)
      outcome.report += finding.file + ":" + std::to_string(finding.line) + ": ";
    outcome.report += finding.kind + ": " + finding.message + "\n";
  }
  return outcome;
}

}  // namespace

Result::Result(Call call) : call_(std::move(call)) {
  exchange::Outputs given;
  static_cast<Outcome&>(*this) = make(request_for(call_), call_.options, &given);
  if (verdict != Verdict::pass) return;
  for (auto& [name, array] : outputs_of(call_)) {
    array.bytes = std::move(given.at(name));
    outputs_.push_back(std::move(array));
  }
}

const Array& Result::output_of(std::size_t index, const std::string& type) const {
  if (verdict != Verdict::pass)
    throw std::runtime_error("the call has no outputs to trust:\n" + report);
  if (index >= outputs_.size())
    throw std::runtime_error("the call has no output " + std::to_string(index));
  if (outputs_[index].type != type)
    throw std::runtime_error("that output is of " + cpp_type_of(outputs_[index].type) + ", not " +
                             cpp_type_of(type));
  return outputs_[index];
}

Outcome Result::compared_with(const std::vector<Array>& expected) const {
  const auto outputs = outputs_of(call_);
  if (expected.size() != outputs.size()) {
    return {Verdict::error,
            {},
            "it has " + std::to_string(outputs.size()) + " outputs, not " +
                std::to_string(expected.size())};
  }
  exchange::Request request = request_for(call_);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    request.expected[outputs[i].first] = sent(expected[i]);
  return make(request, call_.options);
}

Outcome Result::compared_with_reference(const std::string& file_and_function) const {
  // An empty one would mean that nothing is to be compared.
  if (file_and_function.empty()) return {Verdict::error, {}, "the reference has no name"};
  exchange::Request request = request_for(call_);
  request.reference = fs::absolute(file_and_function).string();
  return make(request, call_.options);
}

Function::Function(const std::string& key, const std::string& name,
                   const std::vector<std::string>& sources) {
  call_.is_kernel = key == "kernel";
  call_.function = name;
  for (const std::string& source : sources) call_.sources.push_back(fs::absolute(source).string());
}

Function Function::on(Target target) const {
  Options options = call_.options;
  options.target = std::move(target);
  return with(std::move(options));
}

Function Function::with(Options options) const {
  Function changed = *this;
  changed.call_.options = std::move(options);
  return changed;
}

Function Function::grid(std::size_t x, std::size_t y, std::size_t z) const {
  Function changed = *this;
  changed.call_.grid = {x, y, z};
  changed.call_.keys.erase("grid");
  return changed;
}

Function Function::block(std::size_t x, std::size_t y, std::size_t z) const {
  Function changed = *this;
  changed.call_.block = {x, y, z};
  changed.call_.keys.erase("block");
  return changed;
}

Function Function::set(const std::string& key, const std::string& toml) const {
  Function changed = *this;
  changed.call_.keys[key] = toml;
  return changed;
}

}  // namespace silpil
