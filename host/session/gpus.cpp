#include "host/session/gpus.h"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <cstdlib>
#include <vector>

#include "host/support/input_error.h"

namespace sil::session {
namespace {

constexpr const char* kVisible = "CUDA_VISIBLE_DEVICES";

}  // namespace

unsigned gpu_number(std::string_view text, std::string_view whose) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end()) return number;
  throw InputError(
      fmt::format("{}: a GPU is named by its number, from 0, not by \"{}\"", whose, text));
}

std::optional<unsigned> allotted_gpu() {
  // "id:1,slots:1".
  const char* value = std::getenv("CTEST_RESOURCE_GROUP_0_GPUS");
  if (value == nullptr || std::getenv("CTEST_RESOURCE_GROUP_COUNT") == nullptr) return std::nullopt;
  std::string_view id = value;
  id = id.substr(0, id.find(','));
  return gpu_number(id.substr(id.find(':') + 1), "CTest's resource specification");
}

std::map<std::string, std::string> environment_for(unsigned gpu) {
  const char* visible = std::getenv(kVisible);
  if (visible == nullptr) return {{kVisible, std::to_string(gpu)}};
  std::vector<std::string> devices;
  boost::split(devices, std::string(visible), boost::is_any_of(","));
  if (gpu >= devices.size())
    throw InputError(fmt::format("there is no GPU {}, since {} is \"{}\"", gpu, kVisible, visible));
  return {{kVisible, devices[gpu]}};
}

}  // namespace sil::session
