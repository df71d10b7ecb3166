#include "host/init/launch_shape.h"

#include <algorithm>

#include "host/init/symbolic/probes.h"

namespace sil::init {
namespace {

// In bytes: a double for each thread of the largest block.
constexpr std::int64_t kAmpleShared = 8192;

Triple block_for(const Trace& trace, std::int64_t bound) {
  const auto side = [&](std::size_t from_end, std::int64_t most) -> std::optional<std::int64_t> {
    if (trace.tile.size() <= from_end) return std::nullopt;
    const auto extent = trace.tile[trace.tile.size() - 1 - from_end].constant();
    return extent > 1 && extent <= most ? extent : std::nullopt;
  };
  if (trace.uses_thread[2]) return {8, 8, 4};
  // A tile's rows may be padded, so its height is the better witness.
  const std::int64_t width = trace.block_width.value_or(0);
  const std::int64_t square = side(1, 32).value_or(width > 1 && width <= 32 ? width : 16);
  if (trace.uses_thread[1]) return {square, square, 1};
  if (bound > 0 && bound <= 1024) return {bound, 1, 1};
  if (side(0, 1024) > 32) return {*side(0, 1024), 1, 1};
  return {width >= 32 && width <= 1024 ? width : 256, 1, 1};
}

}  // namespace

void complete_launch(Model& model, std::int64_t bound, const Retrace& retrace) {
  Launch& launch = *model.launch;
  const bool is_made_up =
      model.is_block_guessed && launch.block == Triple{256, 1, 1} && retrace().uses_thread[1];
  if (is_made_up || !std::ranges::all_of(launch.block, &Polynomial::is_known)) {
    // No constant in the code is mistaken for these.
    launch.block = {1031, 7, 3};
    launch.block = block_for(retrace(), bound);
    model.is_block_guessed = true;
  }
  Trace trace = retrace();
  // Where the kernel says how far the grid must reach, the grid is not free.
  for (const Coverage& coverage : trace.coverage) {
    for (const std::string& name : launch.grid.at(coverage.axis).symbols()) {
      const ModelInteger* integer = model.free_integer(name);
      if (integer != nullptr && integer->is_for_grid && model.can_spell(coverage.blocks))
        model.define(name, integer->usual ? *integer->usual : Polynomial());
    }
  }
  // What could not be read may have been a dim3.
  if (!launch.grid[0].is_known() && launch.grid[1] == 1 && launch.grid[2] == 1) {
    launch.grid = {};
    trace = retrace();
  }
  std::erase_if(model.integers, [](const ModelInteger& each) { return !each.value.is_known(); });
  std::erase_if(model.conditions, [](const Polynomial& each) { return !each.is_known(); });
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (launch.grid[axis].is_known()) continue;
    model.is_grid_guessed = true;
    Polynomial& blocks = launch.grid[axis];
    for (const Coverage& each : trace.coverage) {
      if (each.axis == axis && model.can_spell(each.blocks) &&
          (!blocks.is_known() || never_exceeds(blocks, each.blocks)))
        blocks = each.blocks;
    }
    if (!blocks.is_known())
      blocks =
          trace.uses_block.at(axis) ? model.add_count(std::string("blocks_") + "xyz"[axis]) : 1;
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
  // An entry that is told its grid must be told one that covers the arrays.
  for (const Coverage& each : trace.coverage) {
    const std::string name =
        trace.sites.size() == 1 ? launches[0].grid.at(each.axis).symbol_name() : "";
    if (model.free_integer(name) != nullptr && !sizes.contains(name) &&
        model.can_spell(each.blocks) && !each.blocks.symbols().contains(name))
      model.define(name, each.blocks);
  }
  const auto is_constant = [](const Polynomial& each) { return each.constant().has_value(); };
  bool is_fixed = !launches.empty() && std::ranges::none_of(trace.coverage, &Coverage::is_looped);
  for (const auto& [grid, block, shared] : launches) {
    is_fixed &= std::ranges::all_of(grid, is_constant) && std::ranges::all_of(block, is_constant);
    for (const Polynomial& threads : block) {
      const std::set<std::string> names = threads.symbols();
      const ModelInteger* integer =
          names.size() == 1 ? model.free_integer(*names.begin()) : nullptr;
      if (integer == nullptr) continue;
      const bool is_direct = threads == integer->value;
      const bool divides_grid = std::ranges::any_of(grid, [&](const Polynomial& blocks) {
        return blocks != threads && blocks.symbols().contains(integer->name);
      });
      if ((divides_grid && is_direct) || !sizes.contains(integer->name))
        model.define(integer->name, integer->usual.value_or(block[1] != 1 && is_direct ? 16 : 256));
    }
  }
  for (const Launch& launch : launches) {
    const std::string name = launch.shared.symbol_name();
    if (model.free_integer(name) != nullptr && !sizes.contains(name))
      model.define(name, kAmpleShared);
  }
  if (is_fixed) model.pin_to_usual();
}

}  // namespace sil::init
