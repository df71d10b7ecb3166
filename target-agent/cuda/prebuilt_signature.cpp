#include "target-agent/cuda/prebuilt_signature.h"

#include <boost/algorithm/string/erase.hpp>
#include <map>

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

// `type` is as the demangler spells it. One that is no plain number leaves `parameter` as it is.
void refine_by_cpp(std::string type, v1::Parameter& parameter) {
  static const std::map<std::string, Scalar> kNumbers = {{"bool", Scalar::boolean},
                                                         {"signed char", Scalar::i8},
                                                         {"unsigned char", Scalar::u8},
                                                         {"short", Scalar::i16},
                                                         {"unsigned short", Scalar::u16},
                                                         {"int", Scalar::i32},
                                                         {"unsigned int", Scalar::u32},
                                                         {"long", Scalar::i64},
                                                         {"unsigned long", Scalar::u64},
                                                         {"long long", Scalar::i64},
                                                         {"unsigned long long", Scalar::u64},
                                                         {"__half", Scalar::f16},
                                                         {"__nv_bfloat16", Scalar::bf16},
                                                         {"float", Scalar::f32},
                                                         {"double", Scalar::f64}};
  boost::algorithm::erase_all(type, " restrict");
  boost::algorithm::erase_all(type, " volatile");
  if (type.find('*') != kAbsent) {
    const bool is_const = type.find(" const") != kAbsent;
    parameter.set_passing(is_const ? v1::Parameter::CONST_POINTER : v1::Parameter::POINTER);
    parameter.set_kind(v1::Parameter::VOID);
    boost::algorithm::erase_all(type, " const");
    boost::algorithm::erase_first(type, "*");
  }
  if (const auto number = kNumbers.find(type); number != kNumbers.end()) {
    parameter.set_kind(v1::Parameter::NUMBER);
    parameter.set_scalar(wire::to_wire(number->second));
    parameter.set_lanes(1);
    parameter.set_bytes(size_of(number->second));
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
