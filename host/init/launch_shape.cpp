#include "host/init/launch_shape.h"

#include <algorithm>

namespace sil::init {
namespace {

Triple block_for(const Trace& trace, std::int64_t bound) {
  const auto side = [&](std::size_t from_end, std::int64_t most) -> std::optional<std::int64_t> {
    if (trace.tile.size() <= from_end) return std::nullopt;
    const auto extent = trace.tile[trace.tile.size() - 1 - from_end].constant();
    return extent > 1 && extent <= most ? extent : std::nullopt;
  };
  if (trace.uses_thread[2]) return {8, 8, 4};
  // A tile's rows may be padded, so its height is the better witness.
  if (trace.uses_thread[1]) return {side(1, 32).value_or(16), side(1, 32).value_or(16), 1};
  if (bound > 0 && bound <= 1024) return {bound, 1, 1};
  return {side(0, 1024) > 32 ? *side(0, 1024) : 256, 1, 1};
}

}  // namespace

void complete_launch(Model& model, std::int64_t bound, const Retrace& retrace) {
  Launch& launch = *model.launch;
  if (!std::ranges::all_of(launch.block, &Polynomial::is_known)) {
    launch.block = {8, 8, 4};
    launch.block = block_for(retrace(), bound);
    model.is_block_guessed = true;
  }
  const Trace trace = retrace();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (launch.grid[axis].is_known()) continue;
    model.is_grid_guessed = true;
    const auto found = std::ranges::find_if(trace.coverage, [&](const Coverage& each) {
      return each.axis == axis && model.can_spell(each.blocks);
    });
    launch.grid[axis] = found != trace.coverage.end() ? found->blocks
                        : !trace.uses_block.at(axis)
                            ? 1
                            : model.add_count(std::string("blocks_") + "xyz"[axis]);
  }
}

void pin_launch_sizes(Model& model, const Trace& trace) {
  std::vector<Launch> launches;
  if (model.launch) launches.push_back(*model.launch);
  for (const Site& site : trace.sites) launches.push_back(*site.launch);
  std::set<std::string> sizes;
  for (std::size_t i = 0; i < model.arrays.size(); ++i) {
    for (const Access& access : trace.arrays[i].accesses) {
      sizes.merge(access.end.symbols());
    }
  }
  const auto is_constant = [](const Polynomial& each) { return each.constant().has_value(); };
  bool is_fixed = !launches.empty() && std::ranges::none_of(trace.coverage, &Coverage::is_looped);
  for (const auto& [grid, block, shared] : launches) {
    is_fixed &= std::ranges::all_of(grid, is_constant) && std::ranges::all_of(block, is_constant);
    for (const Polynomial& threads : block) {
      const ModelInteger* integer = model.free_integer(threads.symbol_name());
      if (integer == nullptr) continue;
      const bool divides_grid = std::ranges::any_of(grid, [&](const Polynomial& blocks) {
        return blocks != threads && blocks.symbols().contains(integer->name);
      });
      if (divides_grid || !sizes.contains(integer->name))
        model.define(integer->name, integer->usual.value_or(block[1] == 1 ? 256 : 16));
    }
  }
  if (is_fixed) model.pin_to_usual();
}

}  // namespace sil::init
