#include "target-agent/machine/sysfs.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cstdio>
#include <fstream>
#include <optional>

#include "common/os/system.h"

namespace sil::machine {
namespace {
namespace fs = std::filesystem;
using os::entries_of;
using os::system_path;

constexpr int kChannelsOfMonitor = 3;

// Protobuf's strings must be UTF-8, which a device tree does not promise.
std::string ascii(std::string text) {
  for (char& c : text) c = c >= ' ' && c <= '~' ? c : '?';
  return text;
}

std::string text_in(const fs::path& file) { return ascii(os::first_line_of(file)); }

std::optional<double> number_in(const fs::path& file) {
  const std::string text = os::first_line_of(file);
  long long value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return {};
  return value;
}

// "# R36 (release), REVISION: 4.7, GCID: ..." is 36.4.7.
std::string l4t_release() {
  const std::string line = text_in(system_path("/etc/nv_tegra_release"));
  int release = 0;
  std::array<char, 16> revision{};
  if (std::sscanf(line.c_str(), "# R%4d %*s REVISION: %15[0-9.]", &release, revision.data()) != 2)
    return {};
  return fmt::format("{}.{}", release, revision.data());
}

// The status is "pmode:0002 ...", and its name is in "< POWER_MODEL ID=2 NAME=MAXN_SUPER >".
std::string power_mode() {
  int mode = 0;
  if (std::sscanf(text_in(system_path("/var/lib/nvpmodel/status")).c_str(), "pmode:%8d", &mode) !=
      1)
    return {};
  std::ifstream modes(system_path("/etc/nvpmodel.conf"));
  for (std::string line; std::getline(modes, line);) {
    int id = 0;
    std::array<char, 64> name{};
    if (std::sscanf(line.c_str(), " < POWER_MODEL ID=%8d NAME=%63[^ >]", &id, name.data()) == 2 &&
        id == mode) {
      return ascii(name.data());
    }
  }
  return fmt::format("mode {}", mode);
}

void read_gpu_clock(v1::Conditions& conditions) {
  for (const fs::path& node : entries_of(system_path("/sys/class/devfreq"))) {
    const std::string name = node.filename().string();
    const std::string kind = node.extension().string();
    if (name != "gpu-gpc-0" && kind != ".gpu" && kind != ".gp10b" && kind != ".gv11b" &&
        kind != ".ga10b") {
      continue;
    }
    if (const auto hertz = number_in(node / "cur_freq")) conditions.set_gpu_mhz(*hertz / 1e6);
    if (const auto hertz = number_in(node / "min_freq")) conditions.set_gpu_min_mhz(*hertz / 1e6);
    if (const auto hertz = number_in(node / "max_freq")) conditions.set_gpu_max_mhz(*hertz / 1e6);
    return;
  }
}

void read_gpu_temperature(v1::Conditions& conditions) {
  for (const fs::path& zone : entries_of(system_path("/sys/class/thermal"))) {
    if (!boost::algorithm::istarts_with(text_in(zone / "type"), "gpu-therm")) continue;
    // A GPU that is switched off reads -256 degrees.
    const std::optional<double> millidegrees = number_in(zone / "temp");
    if (millidegrees && *millidegrees > -200'000) conditions.set_gpu_celsius(*millidegrees / 1e3);
    return;
  }
}

// Their names differ between releases: "gpu-balanced", "gpu-throttle-alert",
// "devfreq-17000000.gpu".
void read_gpu_throttling(v1::Conditions& conditions) {
  for (const fs::path& device : entries_of(system_path("/sys/class/thermal"))) {
    if (!device.filename().string().starts_with("cooling_device")) continue;
    const std::string type = text_in(device / "type");
    const bool slows_gpu = type == "gpu-balanced" || type == "gpu-throttle-alert" ||
                           (type.find("devfreq") != std::string::npos && type.ends_with("gpu"));
    if (slows_gpu && number_in(device / "cur_state").value_or(0) > 0)
      return conditions.add_throttled_by("temperature");
  }
}

void add_rail(v1::Conditions& conditions, const std::string& name, double watts) {
  if (name.empty() || name == "NC") return;
  v1::Conditions::Rail& rail = *conditions.add_rails();
  rail.set_name(name);
  rail.set_watts(watts);
  // AGX modules measure no total. Their rails overlap, so a sum would be wrong.
  if (name == "VDD_IN" || name == "POM_5V_IN") conditions.set_watts(watts);
}

void read_rails(v1::Conditions& conditions) {
  const fs::path drivers = system_path("/sys/bus/i2c/drivers");
  // JetPack 4.
  for (const fs::path& chip : entries_of(drivers / "ina3221x")) {
    for (const fs::path& monitor : entries_of(chip)) {
      if (!monitor.filename().string().starts_with("iio:device")) continue;
      for (int channel = 0; channel < kChannelsOfMonitor; ++channel) {
        const auto milliwatts = number_in(monitor / fmt::format("in_power{}_input", channel));
        if (!milliwatts) continue;
        add_rail(conditions, text_in(monitor / fmt::format("rail_name_{}", channel)),
                 *milliwatts / 1e3);
      }
    }
  }
  for (const fs::path& chip : entries_of(drivers / "ina3221")) {
    for (const fs::path& monitor : entries_of(chip / "hwmon")) {
      for (int channel = 1; channel <= kChannelsOfMonitor; ++channel) {
        const auto millivolts = number_in(monitor / fmt::format("in{}_input", channel));
        const auto milliamperes = number_in(monitor / fmt::format("curr{}_input", channel));
        if (!millivolts || !milliamperes) continue;
        add_rail(conditions, text_in(monitor / fmt::format("in{}_label", channel)),
                 *millivolts * *milliamperes / 1e6);
      }
    }
  }
}

}  // namespace

v1::Conditions conditions_from_sysfs() {
  v1::Conditions conditions;
  conditions.set_model(text_in(system_path("/proc/device-tree/model")));
  if (conditions.model().empty())
    conditions.set_model(text_in(system_path("/sys/class/dmi/id/product_name")));
  if (const auto kilohertz =
          number_in(system_path("/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq"))) {
    conditions.set_cpu_mhz(*kilohertz / 1e3);
  }
  if (!os::is_tegra()) return conditions;
  conditions.set_l4t(l4t_release());
  conditions.set_power_mode(power_mode());
  read_gpu_clock(conditions);
  read_gpu_temperature(conditions);
  read_gpu_throttling(conditions);
  read_rails(conditions);
  return conditions;
}

}  // namespace sil::machine
