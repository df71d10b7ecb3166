#include "host/target/target_info.h"

namespace sil::target {

TargetInfo info_of(const v1::Description& description) {
  const v1::Device& device = description.device();
  return {.kind = device.kind() == v1::Device::GPU ? "gpu" : "cpu",
          .name = device.name(),
          .architecture = device.architecture(),
          .driver = device.driver(),
          .for_lack_of_gpu = !description.no_gpu().empty(),
          .checks = {device.checks().begin(), device.checks().end()},
          .conditions = conditions_of(description.conditions())};
}

Conditions conditions_of(const v1::Conditions& told) {
  const auto known = [](bool has, double value) {
    return has ? std::optional(value) : std::nullopt;
  };
  Conditions conditions{.model = told.model(),
                        .l4t = told.l4t(),
                        .power_mode = told.power_mode(),
                        .gpu_mhz = known(told.has_gpu_mhz(), told.gpu_mhz()),
                        .gpu_min_mhz = known(told.has_gpu_min_mhz(), told.gpu_min_mhz()),
                        .gpu_max_mhz = known(told.has_gpu_max_mhz(), told.gpu_max_mhz()),
                        .memory_mhz = known(told.has_memory_mhz(), told.memory_mhz()),
                        .cpu_mhz = known(told.has_cpu_mhz(), told.cpu_mhz()),
                        .gpu_celsius = known(told.has_gpu_celsius(), told.gpu_celsius()),
                        .watts = known(told.has_watts(), told.watts()),
                        .watts_limit = known(told.has_watts_limit(), told.watts_limit())};
  for (const v1::Conditions::Rail& rail : told.rails()) {
    conditions.rails.emplace_back(rail.name(), rail.watts());
  }
  conditions.throttled_by.assign(told.throttled_by().begin(), told.throttled_by().end());
  return conditions;
}

}  // namespace sil::target
