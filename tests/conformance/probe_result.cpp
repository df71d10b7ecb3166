#include "tests/conformance/probe_result.h"

#include <bit>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "common/numbers/small_float.h"

namespace sil::conformance {
namespace {

struct Real {
  double value;
  std::uint64_t magnitude;
};

Real decode(const std::string& kind, std::uint64_t bits) {
  const auto narrow = static_cast<std::uint16_t>(bits);
  if (kind == "half") return {static_cast<double>(std::bit_cast<Half>(narrow)), bits & 0x7FFF};
  if (kind == "bfloat16")
    return {static_cast<double>(std::bit_cast<Bfloat16>(narrow)), bits & 0x7FFF};
  if (kind == "float")
    return {std::bit_cast<float>(static_cast<std::uint32_t>(bits)), bits & 0x7FFFFFFF};
  if (kind == "double") return {std::bit_cast<double>(bits), bits & ~0ULL >> 1};
  throw std::runtime_error("a probe of kind " + kind + " cannot have a tolerance");
}

bool agree(const ProbeResult& probe, std::uint64_t gpu_bits, std::uint64_t cpu_bits) {
  if (gpu_bits == cpu_bits) return true;
  if (probe.ulps == 0 && probe.absolute == 0) return false;
  const Real gpu = decode(probe.kind, gpu_bits);
  const Real cpu = decode(probe.kind, cpu_bits);
  if (std::isnan(gpu.value) || std::isnan(cpu.value)) return false;
  const std::uint64_t steps =
      std::signbit(gpu.value) != std::signbit(cpu.value)
          ? gpu.magnitude + cpu.magnitude
          : std::max(gpu.magnitude, cpu.magnitude) - std::min(gpu.magnitude, cpu.magnitude);
  return static_cast<double>(steps) <= probe.ulps ||
         std::fabs(gpu.value - cpu.value) <= probe.absolute;
}

// Empty if they agree.
std::string first_difference(const ProbeResult& gpu, const ProbeResult& cpu) {
  if (gpu.kind != cpu.kind) return "is " + cpu.kind + ", but " + gpu.kind + " on the GPU";
  if (gpu.bits.size() != cpu.bits.size()) return "has another number of results on the GPU";
  for (std::size_t sample = 0; sample < gpu.bits.size(); ++sample) {
    if (agree(cpu, gpu.bits[sample], cpu.bits[sample])) continue;
    std::ostringstream text;
    text << "result " << sample << " is " << std::hex << cpu.bits[sample] << ", but "
         << gpu.bits[sample] << " on the GPU";
    return text.str();
  }
  return "";
}

}  // namespace

std::map<std::string, ProbeResult> read_results(std::istream& text) {
  std::map<std::string, ProbeResult> results;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream fields(line);
    std::string name;
    ProbeResult result;
    fields >> name >> result.kind >> result.ulps >> result.absolute >> std::hex;
    for (std::uint64_t bits = 0; fields >> bits;) result.bits.push_back(bits);
    if (!fields.eof() || result.bits.empty()) throw std::runtime_error("malformed line: " + line);
    if (!results.emplace(name, result).second) throw std::runtime_error("repeated probe: " + name);
  }
  return results;
}

std::vector<std::string> differences(const std::map<std::string, ProbeResult>& gpu,
                                     const std::map<std::string, ProbeResult>& cpu) {
  std::vector<std::string> found;
  for (const auto& [name, result] : cpu) {
    const auto recorded = gpu.find(name);
    std::string difference = recorded == gpu.end() ? "is not in the recording"
                                                   : first_difference(recorded->second, result);
    if (!difference.empty()) found.push_back(difference.insert(0, name + " "));
  }
  for (const auto& [name, result] : gpu) {
    if (!cpu.contains(name)) found.push_back(name + " did not run");
  }
  return found;
}

}  // namespace sil::conformance
