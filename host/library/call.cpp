#include "silpil/call.h"

#include <nlohmann/json.hpp>

#include "common/os/files.h"
#include "host/library/programs.h"

namespace silpil {
namespace {
namespace fs = std::filesystem;
namespace os = sil::os;
using Keys = std::map<std::string, std::string>;

constexpr const char* kReturned = "returned";

// TOML's strings and lists are JSON's.
std::string toml_of(const nlohmann::json& value) { return value.dump(); }

const std::string& cpp_type_of(const std::string& type) {
  static const Keys kTypes = {{"b1", "bool"},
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

std::string name_of(std::size_t argument) { return "arg" + std::to_string(argument + 1); }

std::string table_of(const Keys& entries, const char* separator) {
  std::string text;
  for (const auto& [key, value] : entries)
    text.append(text.empty() ? "" : separator).append(key).append(" = ").append(value);
  return text;
}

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

// A suite of one test, in a folder of its own.
class Suite {
 public:
  explicit Suite(const Call& call) : call_(call), keys_(call.keys) {
    std::vector<std::string> args;
    Keys params;
    Keys inputs;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Argument& argument = call.arguments[i];
      std::string& declared =
          args.emplace_back(cpp_type_of(argument.array.type) + " " + name_of(i));
      if (!argument.role.empty())
        declared.insert(0, argument.role + " ")
            .append("[" + std::to_string(argument.array.size) + "]");
      if (!argument.value.empty()) params[name_of(i)] = argument.value;
      if (argument.role.starts_with("in"))
        inputs[name_of(i)] = add_array(name_of(i), argument.array);
    }
    keys_["source"] = toml_of(call.sources);
    keys_["args"] = toml_of(args);
    set_table("params", params);
    set_table("inputs", inputs);
    if (!call.result_type.empty())
      keys_["returns"] = toml_of(cpp_type_of(call.result_type) + " " + kReturned);
  }

  void set(const std::string& key, const std::string& text) { keys_[key] = toml_of(text); }
  void set_table(const std::string& key, const Keys& entries) {
    keys_[key] = "{" + table_of(entries, ", ") + "}";
  }
  void add_file(const std::string& name, const std::string& bytes) const {
    os::write_file(folder_.path() / name, bytes);
  }

  // Returns the source that names it.
  [[nodiscard]] std::string add_array(const std::string& name, const Array& array) const {
    const std::string header = "{'descr': '<" + array.type +
                               "', 'fortran_order': False, 'shape': (" +
                               std::to_string(array.size) + ",)}\n";
    add_file(name + ".npy", std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) +
                                '\0' + header + array.bytes);
    return toml_of(name + ".npy");
  }

  // `read` gets the folder of the saved arrays, which is then removed.
  Outcome run(const std::function<void(Outcome&, const fs::path&)>& read = {}) const {
    add_file("sil.toml", "[tests.call]\n" + table_of(keys_, "\n") + "\n");
    std::vector<std::string> arguments = {(folder_.path() / "sil.toml").string()};
    if (read) arguments.emplace_back("--save-arrays");
    detail::Ran ran = detail::run(arguments, call_.options);
    // The terminal's report speaks of a suite that will be gone.
    if (!ran.outcome.findings.empty()) ran.outcome.report.clear();
    for (const Finding& finding : ran.outcome.findings) {
      if (finding.line > 0)
        ran.outcome.report += finding.file + ":" + std::to_string(finding.line) + ": ";
      ran.outcome.report += finding.kind + ": " + finding.message + "\n";
    }
    if (read) read(ran.outcome, ran.saved);
    if (std::error_code left; !ran.saved.empty())
      fs::remove_all(fs::path(ran.saved).parent_path(), left);
    return ran.outcome;
  }

 private:
  const Call& call_;
  Keys keys_;
  os::TemporaryFolder folder_;
};

// A test needs a judge. This one finds nothing wrong, and so the test ends as `inconclusive`.
std::string blind_check_for(const Call& call) {
  std::string parameters;
  for (const Argument& argument : call.arguments) {
    if (argument.role.empty() && argument.value.empty()) continue;
    parameters.append(parameters.empty() ? "" : ", ")
        .append(argument.role.empty() ? cpp_type_of(argument.array.type) : "const void*");
  }
  return "#include <stdint.h>\nbool anything(" + parameters + ") { return true; }\n";
}

std::string extents_of(std::size_t x, std::size_t y, std::size_t z) { return toml_of({x, y, z}); }

}  // namespace

Result::Result(Call call) : call_(std::move(call)) {
  Suite suite(call_);
  suite.add_file("check.cpp", blind_check_for(call_));
  suite.set("check", "check.cpp:anything");
  static_cast<Outcome&>(*this) = suite.run([this](Outcome& outcome, const fs::path& saved) {
    if (outcome.findings.size() != 1 || outcome.findings[0].kind != "inconclusive") return;
    if (saved.empty()) {
      outcome = {Verdict::error, {}, "the outputs could not be saved in .sil/, or exceed 1 GiB"};
      return;
    }
    for (auto& [name, array] : outputs_of(call_)) {
      // The numbers end the file.
      const std::string file = os::read_file(saved / (name + ".got.npy"));
      array.bytes = file.substr(file.size() - array.size * std::stoul(array.type.substr(1)));
      outputs_.push_back(std::move(array));
    }
    outcome = {Verdict::pass, {}, ""};
  });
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
  Suite suite(call_);
  Keys files;
  for (std::size_t i = 0; i < outputs.size(); ++i)
    files[outputs[i].first] = suite.add_array("expected" + std::to_string(i), expected[i]);
  suite.set_table("expected", files);
  return suite.run();
}

Outcome Result::compared_with_reference(const std::string& file_and_function) const {
  Suite suite(call_);
  suite.set("reference", fs::absolute(file_and_function).string());
  return suite.run();
}

Function::Function(const std::string& key, const std::string& name,
                   const std::vector<std::string>& sources) {
  call_.keys[key] = toml_of(name);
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
  return set("grid", extents_of(x, y, z));
}

Function Function::block(std::size_t x, std::size_t y, std::size_t z) const {
  return set("block", extents_of(x, y, z));
}

Function Function::set(const std::string& key, const std::string& toml) const {
  Function changed = *this;
  changed.call_.keys[key] = toml;
  return changed;
}

}  // namespace silpil
