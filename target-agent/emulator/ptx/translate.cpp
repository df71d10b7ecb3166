#include "target-agent/emulator/ptx/translate.h"

#include <fmt/format.h>

#include <bit>
#include <boost/core/demangle.hpp>
#include <cstring>

#include "common/os/mapping.h"
#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"
#include "target-agent/emulator/ptx/functions.h"
#include "target-agent/emulator/ptx/rewrites.h"
#include "target-agent/emulator/ptx/types.h"

namespace sil::emulator::translation {
namespace {

constexpr std::uint64_t kMostInitialBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kMostParameterBytes = 32764;

// "tile" for the linker's name of `void blur<3>(float*)::tile`.
std::string plain_name(const std::string& symbol) {
  const std::string full =
      symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
  std::string outside;
  int depth = 0;
  for (const char c : full) {
    if (c == '<' || c == '(' || c == '[') ++depth;
    if (depth == 0) outside += c;
    if (c == '>' || c == ')' || c == ']') --depth;
  }
  return outside.substr(outside.find_last_of(": ") + 1);
}

// Writes the tables that describe the program to the worker.
class Description {
 public:
  explicit Description(Linkage& linkage) : linkage_(linkage) {}

  std::string variables() const {
    std::string rows;
    for (unsigned number = 0; number < linkage_.variables.size(); ++number)
      rows += fmt::format("{{{}}},\n", variable_row(number));
    return fmt::format("static const PtxVariable variables[] = {{\n{}}};\n", rows);
  }

  std::string initializer() {
    std::string statements;
    for (unsigned number = 0; number < linkage_.variables.size(); ++number) {
      const Linkage::Variable& variable = linkage_.variables[number];
      if (variable.declared != nullptr && !linkage_.is_shared(number))
        statements += initial_values(number, *variable.declared, variable.module);
    }
    return fmt::format("static void initialize() {{\n{}}}\n", statements);
  }

  // Once every function has been written, and every address of one taken.
  std::string kernels(unsigned& count) const {
    std::string lists;
    std::string rows;
    for (unsigned number = 0; number < linkage_.functions.size(); ++number) {
      if (!linkage_.functions[number].defined->is_kernel) continue;
      rows += kernel_row(number, lists);
      ++count;
    }
    return fmt::format("{}static const PtxKernel kernels[] = {{\n{}{{}}}};\n", lists, rows);
  }

  std::string pointer_check() const {
    std::string tests;
    for (unsigned number = 0; number < linkage_.functions.size(); ++number) {
      const Linkage::Function& function = linkage_.functions[number];
      if (function.has_address_taken && !function.defined->is_kernel)
        tests += fmt::format("if (address == u64(&function{0})) return function{0};\n", number);
    }
    return fmt::format(
        "static Function* function_at(u64 address, const Site* site) {{\n{}trap(*site);\n}}\n",
        tests);
  }

  std::string sites() const {
    std::map<std::string, std::size_t> files;
    std::string names;
    std::string rows;
    for (const Linkage::Site& site : linkage_.sites) {
      const auto [file, is_new] = files.try_emplace(site.file, files.size());
      if (is_new)
        names +=
            fmt::format("static const char file{}[] = {};\n", file->second, literal_of(site.file));
      rows += fmt::format("{{file{}, {}}},\n", file->second, site.line);
    }
    return fmt::format("{}static const Site sites[] = {{\n{}{{}}}};\n", names, rows);
  }

 private:
  std::string variable_row(unsigned number) const {
    if (number == Linkage::kDynamicShared) return R"("", "", 0, PtxVariable::kDynamicShared)";
    if (number == linkage_.grid_barrier())
      return R"("", "the grid's barrier", 0, PtxVariable::kGlobal, 8, 4)";
    const auto& [declared, module] = linkage_.variables[number];
    if (declared == nullptr) return R"("", "")";
    const std::string_view space = declared->space == "shared"  ? "kShared"
                                   : declared->space == "const" ? "kConstant"
                                   : declared->managed          ? "kManaged"
                                                                : "kGlobal";
    // PTX declares arrays and structures as bytes.
    const std::string name = plain_name(declared->name);
    return fmt::format("{}, {}, {}, PtxVariable::{}, {}, {}", literal_of(declared->name),
                       literal_of(declared->type == "b8" ? fmt::format("((char*){})", name) : name),
                       module, space, size_of(*declared), type_of(*declared).bytes());
  }

  // What no source defines has the address 0.
  std::string address_in(const ptx::InitialValue& initial, unsigned module) {
    const std::string& name = initial.value.name;
    if (const auto number = linkage_.find_function(module, name)) {
      linkage_.functions[*number].has_address_taken = true;
      return fmt::format("u64(&function{})", *number);
    }
    const auto number = linkage_.find_variable(module, name);
    return number ? fmt::format("(addresses[{}] + {}ULL)", *number, initial.value.value) : "0ULL";
  }

  std::string initial_values(unsigned number, const ptx::Variable& variable, unsigned module) {
    const Type type = type_of(variable);
    std::string bytes;
    std::string addresses;
    for (const ptx::InitialValue& initial : variable.initial) {
      const std::uint64_t offset = initial.index * type.bytes();
      if (offset > kMostInitialBytes) throw Malformed(variable.name + " has too many values");
      const int shift = initial.mask == 0 ? 0 : std::countr_zero(initial.mask);
      if (!initial.value.name.empty()) {
        addresses += fmt::format("*({}*)(addresses[{}] + {}) = {} >> {};\n", type.storage(), number,
                                 offset, address_in(initial, module), shift);
        continue;
      }
      const std::uint64_t bits = bits_of(initial.value, type) >> shift;
      bytes.resize(offset + type.bytes());
      std::memcpy(&bytes[offset], &bits, type.bytes());
    }
    if (bytes.empty()) return addresses;
    return fmt::format("__builtin_memcpy((void*)addresses[{}], {}, {});\n{}", number,
                       literal_of(bytes), bytes.size(), addresses);
  }

  std::string kernel_row(unsigned number, std::string& lists) const {
    const ptx::Function& kernel = *linkage_.functions[number].defined;
    std::string parameters;
    std::uint64_t offset = 0;
    for (const ptx::Variable& parameter : kernel.parameters) {
      offset = os::round_up(offset, alignment_of(parameter));
      if (offset + size_of(parameter) > kMostParameterBytes)
        throw Malformed(fmt::format("the parameters of {} are too large", kernel.name));
      parameters += fmt::format("{{{}, {}, '{}'}}, ", offset, size_of(parameter),
                                parameter.dimensions.empty() ? type_of(parameter).kind : 'b');
      offset += size_of(parameter);
    }
    const std::set<unsigned> shared = linkage_.shared_reached_by(number);
    lists += fmt::format(
        "static const PtxParameter parameters{0}[] = {{{1}{{}}}};\n"
        "static const unsigned shared{0}[] = {{0, {2}}};\n",
        number, parameters, fmt::join(shared, ", "));
    const auto extents = [&](const char* attribute) {
      std::array<unsigned, 3> sizes{};
      const auto found = kernel.attributes.find(attribute);
      for (std::size_t i = 0; found != kernel.attributes.end() && i < sizes.size(); ++i)
        sizes[i] = i < found->second.size() ? found->second[i] : 1;
      return sizes;
    };
    const std::array<unsigned, 3> most = extents("maxntid");
    const Options& options = linkage_.options();
    const auto registers = options.registers.find(kernel.name);
    return fmt::format(
        "{{{1}, {2}, {3}, run_kernel<function{0}>, {{parameters{0}, {4}}}, "
        "{{shared{0} + 1, {5}}}, {6}, {{{7}}}, {8}}},\n",
        number, literal_of(kernel.name), literal_of(plain_name(kernel.name)),
        linkage_.functions[number].module, kernel.parameters.size(), shared.size(),
        most[0] * most[1] * most[2], fmt::join(extents("reqntid"), ", "),
        registers == options.registers.end() ? 0 : registers->second);
  }

  Linkage& linkage_;
};

unsigned architecture_of(const ptx::Module& module) {
  const std::string& target = module.target.front();
  return std::strtoul(target.c_str() + target.find('_') + 1, nullptr, 10);
}

std::string program_for(const std::vector<Input>& inputs, const Options& options) {
  Linkage linkage(inputs, options);
  std::string declarations;
  std::string functions;
  for (unsigned number = 0; number < linkage.functions.size(); ++number) {
    declarations += fmt::format("static Function function{};\n", number);
    functions += translate_function(linkage, number);
  }
  Description description(linkage);
  const std::string initializer = description.initializer();
  unsigned kernel_count = 0;
  const std::string kernels = description.kernels(kernel_count);
  return fmt::format(
      "#include <silpil_cpu/ptx/prelude.h>\nnamespace silpil_ptx {{\n"
      "static Address addresses[{}];\n{}{}{}{}{}{}{}"
      "static const PtxProgram program = {{{}, {}, {}, {{variables, {}}}, addresses, initialize, "
      "{{kernels, {}}}, {{sites, {}}}}};\n}}\n",
      std::max<std::size_t>(linkage.variables.size(), silpil_cpu::kWindows), description.sites(),
      declarations, description.pointer_check(), functions, description.variables(), initializer,
      kernels, architecture_of(inputs.front().module), options.has_default_stream_per_thread,
      options.is_checked, linkage.variables.size(), kernel_count, linkage.sites.size());
}

}  // namespace

std::string literal_of(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal +=
        is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string translate(std::vector<Input> inputs, const Options& options) {
  for (Input& input : inputs) {
    if (input.module.address_size != 64) throw BadPtx(input.file + ": it needs `.address_size 64`");
    for (ptx::Function& function : input.module.functions) {
      if (options.may_fuse) fuse_multiplications(function);
      separate_local_arrays(function);
    }
  }
  try {
    return program_for(inputs, options);
  } catch (const Malformed& mistake) {
    throw BadPtx(fmt::format("{}: {}", inputs.front().file, mistake.what()));
  } catch (const Uncovered& uncovered) {
    throw BadPtx(
        fmt::format("{}: a kernel can't take {}", inputs.front().file, uncovered.construct));
  }
}

}  // namespace sil::emulator::translation
