// What the probes at the conditions of device code call. A function that is also compiled for the
// host calls them there too, which does not count.
#include <type_traits>

#include "target-agent/emulator/checks/branch_log.h"
#include "target-agent/emulator/include/silpil_cpu/branches.h"
#include "target-agent/emulator/schedule/grid.h"

namespace silpil_cpu {
namespace {

static_assert(static_cast<int>(Relation::kAtLeast) == sil::v1::Evaluation::AT_LEAST);

template <class T>
void log_way(unsigned way, Relation relation, T left, T right) {
  const sil::emulator::Grid* grid = sil::emulator::Grid::running();
  if (grid == nullptr) return;
  using Exact = std::conditional_t<std::is_integral_v<T>, __int128_t, T>;
  sil::emulator::BranchLog::get().add(
      way, grid->thread_number(),
      {static_cast<sil::v1::Evaluation::Relation>(relation), std::is_integral_v<T>,
       static_cast<double>(left), static_cast<double>(right),
       static_cast<double>(Exact{left} - Exact{right})});
}

}  // namespace

void note_line(unsigned statement) noexcept {
  if (sil::emulator::Grid::running() != nullptr)
    sil::emulator::BranchLog::get().add_line(statement);
}

void note_way(unsigned way, Relation relation, double left, double right) noexcept {
  log_way(way, relation, left, right);
}
void note_way(unsigned way, Relation relation, long long left, long long right) noexcept {
  log_way(way, relation, left, right);
}
void note_way(unsigned way, Relation relation, unsigned long long left,
              unsigned long long right) noexcept {
  log_way(way, relation, left, right);
}

}  // namespace silpil_cpu
