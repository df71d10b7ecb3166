#include "target-agent/emulator/checks/wording.h"

#include <vector>

#include "proto/wire/faults.h"
#include "target-agent/emulator/faults.h"
#include "target-agent/worker/source_lines.h"

namespace sil::emulator {
namespace {

std::vector<std::span<const silpil_cpu::Site>> listed_sites;

silpil_cpu::Site site_of(const void* code) {
  const auto* listed = static_cast<const silpil_cpu::Site*>(code);
  for (const std::span<const silpil_cpu::Site> sites : listed_sites) {
    if (listed >= sites.data() && listed < sites.data() + sites.size()) return *listed;
  }
  const worker::CodeLine& line = worker::users_line_of(code);
  return {line.number == 0 ? nullptr : line.file.c_str(), line.number};
}

}  // namespace

void cite_from(std::span<const silpil_cpu::Site> sites) { listed_sites.push_back(sites); }

const char* verb_of(Mode mode) {
  if (mode >= Mode::kExchange) return "atomically updated";
  return writes(mode) ? "wrote" : "read";
}

std::string cite(v1::Fault& fault, const void* code) {
  const silpil_cpu::Site site = site_of(code);
  add_line(fault, site);
  return site.file == nullptr ? "" : " at " + text_of(site);
}

v1::Fault fault_in(const Region& region, v1::Fault::Kind kind) {
  return wire::make_fault(kind, "", region.is_argument ? region.name : "");
}

v1::Fault with_place(v1::Fault fault, const std::string& thread, const void* code) {
  const std::string place = cite(fault, code);
  fault.mutable_message()->append(", in " + thread + place);
  return fault;
}

}  // namespace sil::emulator
