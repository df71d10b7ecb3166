#include "target-agent/cuda/prebuilt_signature.h"

#include <boost/algorithm/string/erase.hpp>

#include "common/numbers/number_types.h"
#include "common/os/linker_names.h"
#include "proto/wire/arguments.h"
#include "target-agent/cuda/cubin.h"

namespace sil::cuda {
namespace {

constexpr std::size_t kAbsent = std::string::npos;

struct PtxParameter {
  // 'u', 's', 'f' or 'b'.
  char kind = 'b';
  std::size_t bytes = 0;
};

// ".param .u64 .ptr .align 1 name", ".param .align 4 .b8 name[24]".
PtxParameter read_ptx_parameter(const std::string& text) {
  PtxParameter parameter;
  for (std::size_t dot = text.find('.'); dot != kAbsent; dot = text.find('.', dot + 1)) {
    const int bits = dot + 2 < text.size() ? std::atoi(&text[dot + 2]) : 0;
    if (bits >= 8) parameter = {text[dot + 1], static_cast<std::size_t>(bits / 8)};
  }
  if (const std::size_t open = text.find('['); open != kAbsent) {
    parameter = {'b', parameter.bytes * std::strtoul(text.c_str() + open + 1, nullptr, 10)};
  }
  return parameter;
}

// Nothing unless the image is PTX.
std::optional<std::vector<PtxParameter>> ptx_parameters(const std::string& image,
                                                        const std::string& symbol) {
  const std::size_t entry = image.find(".entry " + symbol + "(");
  if (entry == kAbsent || image.find('\0') < entry) return std::nullopt;
  const std::string list = image.substr(entry, image.find(')', entry) - entry);
  std::vector<PtxParameter> parameters;
  for (std::size_t at = list.find(".param"); at != kAbsent; at = list.find(".param", at + 1)) {
    parameters.push_back(read_ptx_parameter(list.substr(at, list.find(',', at) - at)));
  }
  return parameters;
}

// Plain char is left out, because its sign differs between machines.
std::optional<Scalar> number_called(const std::string& cpp_name) {
  if (cpp_name == "char") return std::nullopt;
  for (const NumberType& type : number_types()) {
    for (const auto& [names, lanes] : type.spellings) {
      if (lanes == 1 && names.front() == cpp_name) return type.scalar;
    }
  }
  return std::nullopt;
}

// `type` is as the demangler spells it. One that is no plain number leaves `parameter` as it is.
void refine_by_cpp(std::string type, v1::Parameter& parameter) {
  boost::algorithm::erase_all(type, " restrict");
  boost::algorithm::erase_all(type, " volatile");
  if (type.find('*') != kAbsent) {
    const bool is_const = type.find(" const") != kAbsent;
    parameter.set_passing(is_const ? v1::Parameter::CONST_POINTER : v1::Parameter::POINTER);
    parameter.set_kind(v1::Parameter::VOID);
    boost::algorithm::erase_all(type, " const");
    boost::algorithm::erase_first(type, "*");
  }
  if (const std::optional<Scalar> number = number_called(type)) {
    parameter.set_kind(v1::Parameter::NUMBER);
    parameter.set_scalar(wire::to_wire(*number));
    parameter.set_lanes(1);
    parameter.set_bytes(size_of(*number));
  }
}

void refine_by_ptx(const PtxParameter& declared, v1::Parameter& parameter) {
  if (declared.kind == 'u' || declared.kind == 's') parameter.set_kind(v1::Parameter::INTEGER);
  if (declared.kind == 'f' && declared.bytes >= 4) {
    refine_by_cpp(declared.bytes == 4 ? "float" : "double", parameter);
  }
}

// Triton leaves no name in its output. Unlike nvcc, it fixes the size of the block.
bool looks_like_tritons(const std::string& image, const std::string& symbol) {
  if (const auto attributes = attributes_in_cubin(image, symbol)) return attributes->fixes_block;
  const std::size_t entry = image.find(".entry " + symbol + "(");
  return entry != kAbsent && image.find(".reqntid", entry) < image.find('{', entry);
}

}  // namespace

std::optional<std::vector<std::size_t>> parameter_sizes_in(const std::string& image,
                                                           const std::string& symbol) {
  const auto declared = ptx_parameters(image, symbol);
  if (!declared) {
    const auto attributes = attributes_in_cubin(image, symbol);
    return attributes ? std::optional(attributes->parameter_sizes) : std::nullopt;
  }
  std::vector<std::size_t> sizes;
  for (const PtxParameter& parameter : *declared) sizes.push_back(parameter.bytes);
  return sizes;
}

v1::Signature prebuilt_signature(const std::string& image, const std::string& symbol,
                                 const std::vector<std::size_t>& sizes) {
  const auto in_ptx = ptx_parameters(image, symbol).value_or(std::vector<PtxParameter>());
  const std::vector<std::string> in_cpp = os::parameters_of(symbol);
  v1::Signature signature;
  signature.mutable_result()->set_kind(v1::Parameter::VOID);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    v1::Parameter& parameter = *signature.add_parameters();
    parameter.set_kind(v1::Parameter::BYTES);
    parameter.set_bytes(sizes[i]);
    if (in_cpp.size() == sizes.size()) {
      refine_by_cpp(in_cpp[i], parameter);
    } else if (in_ptx.size() == sizes.size()) {
      refine_by_ptx(in_ptx[i], parameter);
    }
  }
  // Triton appends up to two pointers to scratch memory, which are null unless it asks for some.
  if (in_cpp.empty() && looks_like_tritons(image, symbol)) {
    const std::size_t most = std::min<std::size_t>(2, sizes.size());
    const auto first = std::find_if(sizes.rbegin(), sizes.rbegin() + most,
                                    [](std::size_t bytes) { return bytes != sizeof(void*); });
    signature.set_optional_pointers(first - sizes.rbegin());
  }
  return signature;
}

}  // namespace sil::cuda
