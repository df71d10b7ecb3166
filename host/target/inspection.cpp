#include "host/target/inspection.h"

#include "proto/wire/tools.h"

namespace sil::target {
namespace {

std::vector<Checkup::Item> items_of(const v1::Inspection& inspection) {
  std::vector<Checkup::Item> items;
  for (const v1::Inspection::Item& item : inspection.items())
    items.push_back({item.name(), item.detail(), item.fix()});
  return items;
}

}  // namespace

Checkup inspect(AgentClient& agent) {
  const v1::Inspection inspection = agent.connection().inspect({});
  Checkup checkup{.on_target = items_of(inspection)};
  for (const v1::Inspection::Property& property : inspection.properties())
    checkup.properties.emplace_back(property.name(), property.value());
  return checkup;
}

std::vector<Checkup::Item> inspect_host_tools(AgentClient& agent) {
  v1::InspectRequest request;
  request.set_only_host_tools(true);
  return items_of(agent.connection().inspect(request));
}

std::vector<std::string> sanitizer_names() {
  std::vector<std::string> names;
  names.reserve(wire::kSanitizers.size());
  for (const v1::Tool tool : wire::kSanitizers) names.emplace_back(wire::name_of(tool));
  return names;
}

}  // namespace sil::target
