#include "tests/boards/jetson_trees.h"

#include "common/os/files.h"

namespace sil::testing {
namespace {

using namespace std::string_literals;

const std::string kOldMonitor = "sys/bus/i2c/drivers/ina3221x/6-0040/iio:device0/";
const std::string kMonitor = "sys/bus/i2c/drivers/ina3221/1-0040/hwmon/hwmon3/";

JetsonTree nano() {
  return {"nano",
          {{"etc/nv_tegra_release",
            "# R32 (release), REVISION: 7.1, GCID: 1, BOARD: t210ref, EABI: aarch64, DATE: x\n"},
           {"proc/device-tree/model", "NVIDIA Jetson Nano Developer Kit\0"s},
           {"var/lib/nvpmodel/status", "pmode:0001 fmode:fanNull"},
           {"etc/nvpmodel.conf",
            "# < POWER_MODEL ID=1 NAME=EXAMPLE >\n< POWER_MODEL ID=0 NAME=MAXN >\n"
            "< POWER_MODEL ID=1 NAME=5W >\n"},
           {"sys/class/devfreq/57000000.gpu/cur_freq", "76800000\n"},
           {"sys/class/devfreq/57000000.gpu/min_freq", "76800000\n"},
           {"sys/class/devfreq/57000000.gpu/max_freq", "614400000\n"},
           {"sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", "921600\n"},
           {"sys/class/thermal/thermal_zone0/type", "AO-therm\n"},
           {"sys/class/thermal/thermal_zone0/temp", "50000\n"},
           {"sys/class/thermal/thermal_zone2/type", "GPU-therm\n"},
           {"sys/class/thermal/thermal_zone2/temp", "41500\n"},
           {kOldMonitor + "rail_name_0", "POM_5V_IN\n"},
           {kOldMonitor + "in_power0_input", "2500\n"},
           {kOldMonitor + "rail_name_1", "POM_5V_GPU\n"},
           {kOldMonitor + "in_power1_input", "250\n"}},
          R"({"model": "NVIDIA Jetson Nano Developer Kit", "l4t": "32.7.1", "power_mode": "5W",
              "gpu_mhz": 76.8, "gpu_min_mhz": 76.8, "gpu_max_mhz": 614.4, "cpu_mhz": 921.6,
              "gpu_celsius": 41.5, "watts": 2.5, "rails": {"POM_5V_IN": 2.5, "POM_5V_GPU": 0.25}})"};
}

JetsonTree xavier() {
  return {"xavier",
          {{"etc/nv_tegra_release", "# R35 (release), REVISION: 4.1, GCID: 1, BOARD: t186ref\n"},
           {"proc/device-tree/model", "NVIDIA Jetson Xavier NX Developer Kit\0"s},
           {"var/lib/nvpmodel/status", "pmode:0008 fmode:quiet"},
           {"etc/nvpmodel.conf", "< POWER_MODEL ID=8 NAME=MODE_20W_6CORE >\n"},
           {"sys/class/devfreq/15340000.vic/cur_freq", "115200000\n"},
           {"sys/class/devfreq/17000000.gv11b/cur_freq", "1109250000\n"},
           {"sys/class/devfreq/17000000.gv11b/min_freq", "1109250000\n"},
           {"sys/class/devfreq/17000000.gv11b/max_freq", "1109250000\n"},
           {"sys/class/thermal/thermal_zone1/type", "GPU-therm\n"},
           {"sys/class/thermal/thermal_zone1/temp", "38000\n"},
           {"sys/class/thermal/cooling_device3/type", "gpu-balanced\n"},
           {"sys/class/thermal/cooling_device3/cur_state", "2\n"},
           {kMonitor + "in1_label", "VDD_IN\n"},
           {kMonitor + "in1_input", "5000\n"},
           {kMonitor + "curr1_input", "1200\n"},
           {kMonitor + "in7_label", "sum of shunt voltages\n"},
           {kMonitor + "in7_input", "7\n"}},
          R"({"model": "NVIDIA Jetson Xavier NX Developer Kit", "l4t": "35.4.1",
              "throttled_by": ["temperature"],
              "power_mode": "MODE_20W_6CORE", "gpu_mhz": 1109.25, "gpu_min_mhz": 1109.25,
              "gpu_max_mhz": 1109.25, "gpu_celsius": 38, "watts": 6, "rails": {"VDD_IN": 6}})"};
}

// Its GPU is idle, and no rail is a total.
JetsonTree orin() {
  return {"orin",
          {{"etc/nv_tegra_release",
            "# R36 (release), REVISION: 4.7, GCID: 1, BOARD: generic\n# KERNEL_VARIANT: oot\n"},
           {"proc/device-tree/model", "NVIDIA Jetson AGX Orin Developer Kit\0"s},
           {"var/lib/nvpmodel/status", "pmode:0002"},
           {"etc/nvpmodel.conf",
            "< POWER_MODEL ID=0 NAME=MAXN >\n< POWER_MODEL ID=2 NAME=MODE_30W >\n"},
           {"sys/class/devfreq/17000000.gpu/cur_freq", "306000000\n"},
           {"sys/class/thermal/thermal_zone1/type", "gpu-thermal\n"},
           {"sys/class/thermal/thermal_zone1/temp", "-256000\n"},
           {"sys/class/thermal/cooling_device0/type", "pwm-fan\n"},
           {"sys/class/thermal/cooling_device0/cur_state", "1\n"},
           {"sys/class/thermal/cooling_device1/type", "devfreq-17000000.gpu\n"},
           {"sys/class/thermal/cooling_device1/cur_state", "0\n"},
           {kMonitor + "in1_label", "VDD_GPU_SOC\n"},
           {kMonitor + "in1_input", "20000\n"},
           {kMonitor + "curr1_input", "100\n"},
           {kMonitor + "in2_label", "NC\n"},
           {kMonitor + "in2_input", "0\n"},
           {kMonitor + "curr2_input", "0\n"}},
          R"({"model": "NVIDIA Jetson AGX Orin Developer Kit", "l4t": "36.4.7",
              "power_mode": "MODE_30W", "gpu_mhz": 306, "rails": {"VDD_GPU_SOC": 2}})"};
}

// Its sensor fails, and its mode has no name.
JetsonTree thor() {
  return {"thor",
          {{"etc/nv_tegra_release", "# R38 (release), REVISION: 2.1, GCID: 1, BOARD: generic\n"},
           {"proc/device-tree/model", "NVIDIA Jetson AGX Thor Developer Kit\0"s},
           {"var/lib/nvpmodel/status", "pmode:0001"},
           {"sys/class/devfreq/gpu-gpc-0/cur_freq", "1575000000\n"},
           {"sys/class/devfreq/gpu-nvd-0/cur_freq", "315000000\n"},
           {"sys/class/thermal/thermal_zone1/type", "gpu-thermal\n"},
           {"sys/class/thermal/thermal_zone1/temp/unreadable", ""},
           {kMonitor + "in1_label", "VDD_GPU\n"},
           {kMonitor + "in1_input", "12000\n"},
           {kMonitor + "curr1_input", "500\n"}},
          R"({"model": "NVIDIA Jetson AGX Thor Developer Kit", "l4t": "38.2.1",
              "power_mode": "mode 1", "gpu_mhz": 1575, "rails": {"VDD_GPU": 6}})"};
}

}  // namespace

void JetsonTree::write_to(const std::filesystem::path& root) const {
  for (const auto& [file, text] : files) os::write_file(root / file, text);
}

const std::vector<JetsonTree>& jetson_trees() {
  static const std::vector<JetsonTree> trees = {nano(), xavier(), orin(), thor()};
  return trees;
}

}  // namespace sil::testing
