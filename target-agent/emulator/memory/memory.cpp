#include "target-agent/emulator/memory/memory.h"

#include <dlfcn.h>

#include <cstring>

#include "target-agent/emulator/checks/omissions.h"
#include "target-agent/emulator/memory/address_map.h"
#include "target-agent/worker/placement.h"

namespace sil::emulator {
namespace {

// These faults concern the user's own buffers, not the test's arguments.
std::optional<v1::Fault> without_argument(std::optional<v1::Fault> fault) {
  if (fault) fault->clear_argument();
  return fault;
}

constexpr std::size_t kMostFreed = 256;

}  // namespace

bool is_static_variable(const void* address) {
  Dl_info file{};
  return ::dladdr(address, &file) != 0;
}

std::size_t device_memory_bytes() {
  static const std::size_t bytes = os::usable_memory() / 2;
  return bytes;
}

std::byte* Memory::allocate(const std::string& name, std::size_t bytes, Space space,
                            const v1::Run& run) {
  if (bytes > os::physical_memory() / 2 - allocated_) throw DeviceIsFull();
  if (bytes > available()) throw os::OutOfMemory();
  v1::Run aligned = run;
  aligned.clear_alignment();
  auto storage = std::make_unique<worker::HostArray>();
  const std::span<std::byte> placed = storage->place(name, {Scalar::u8, 1}, bytes, aligned);
  std::memset(placed.data(), worker::leftover_poison(run), bytes);
  Allocation& allocation = allocations_[placed.data()];
  allocation = {placed, space, std::move(storage), {placed, name}};
  allocation.guards = allocation.storage.get();
  allocation.region.has_own_pages = true;
  // The host writes the other spaces unseen.
  if (space == Space::kDevice)
    allocation.region.mark_unset(std::to_integer<std::uint8_t>(placed[0]));
  add_to_fence(allocation);
  allocated_ += bytes;
  return placed.data();
}

void Memory::adopt(std::span<std::byte> bytes, Space space) {
  allocations_[bytes.data()] = {bytes, space, nullptr, {bytes, "registered memory"}};
}

void Memory::adopt_argument(Region region, Space space, const worker::HostArray& array) {
  Allocation& allocation = allocations_[array.bytes().data()];
  allocation = {array.bytes(), space, nullptr, std::move(region), &array};
  allocation.region.has_own_pages = true;
  add_to_fence(allocation);
}

void Memory::add_to_fence(const Allocation& allocation) {
  const std::span<std::byte> pages = allocation.guards->pages();
  if (allocation.space == Space::kDevice) fence.add(pages, HostFence::Kind::kDevice);
  if (allocation.space == Space::kManaged) fence.add(pages, HostFence::Kind::kManaged);
}

void Memory::add_heap_block(std::span<std::byte> block) {
  // Whatever began within it has been freed.
  heap_blocks_.erase(heap_blocks_.lower_bound(block.data()),
                     heap_blocks_.lower_bound(block.data() + block.size()));
  heap_blocks_[block.data()] = block;
}

std::optional<v1::Fault> Memory::release(const void* start) {
  auto node = allocations_.extract(start);
  if (!node.empty() && node.mapped().guards != nullptr) fence.remove(node.mapped().guards->pages());
  if (node.empty() || !node.mapped().storage) return std::nullopt;
  allocated_ -= node.mapped().bytes.size();
  std::optional<v1::Fault> fault = without_argument(node.mapped().storage->check_canaries());
  os::close_pages(node.mapped().bytes);
  node.mapped().region = {node.mapped().bytes, node.mapped().region.name};
  freed_.push_back(std::move(node.mapped()));
  if (freed_.size() > kMostFreed) freed_.pop_front();
  if (++freed_in_run_ == kMostFreed + 1) {
    admit_omission("A use of freed memory was looked for only in the last " +
                   std::to_string(kMostFreed) + " buffers that the code had freed.");
  }
  return fault;
}

void Memory::release_owned() {
  for (const auto& [start, allocation] : allocations_) {
    if (allocation.storage) fence.remove(allocation.storage->pages());
  }
  std::erase_if(allocations_, [](const auto& entry) {
    return entry.second.storage || entry.second.space == Space::kRegistered;
  });
  freed_.clear();
  heap_blocks_.clear();
  allocated_ = 0;
}

const Allocation* Memory::find(const void* address) const {
  const Allocation* allocation = last_starting_by(allocations_, address);
  if (allocation == nullptr) return nullptr;
  const std::size_t offset = static_cast<const std::byte*>(address) - allocation->bytes.data();
  return offset == 0 || offset < allocation->bytes.size() ? allocation : nullptr;
}

std::vector<Allocation*> Memory::guarded_allocations() {
  std::vector<Allocation*> guarded;
  for (auto& [start, allocation] : allocations_) {
    if (allocation.guards != nullptr) guarded.push_back(&allocation);
  }
  return guarded;
}

bool Memory::is_all_guarded() const {
  const auto is_guarded = [](const auto& entry) { return entry.second.guards != nullptr; };
  return heap_blocks_.empty() && std::ranges::all_of(allocations_, is_guarded);
}

Region* Memory::region_at(const void* address) {
  Allocation* allocation = last_starting_by(allocations_, address);
  if (allocation == nullptr || allocation->space == Space::kSymbol) return nullptr;
  return allocation->region.holds(address) ? &allocation->region : nullptr;
}

std::span<std::byte> Memory::heap_block_at(const void* address) const {
  const std::span<std::byte>* block = last_starting_by(heap_blocks_, address);
  if (block == nullptr || address >= block->data() + block->size()) return {};
  return *block;
}

const Region* Memory::find_freed(const void* address) const {
  for (const Allocation& allocation : freed_) {
    if (allocation.region.holds(address)) return &allocation.region;
  }
  return nullptr;
}

const Region* Memory::guarding(const void* address) const {
  for (const auto& [start, allocation] : allocations_) {
    if (allocation.guards != nullptr && allocation.guards->explain_address(address))
      return &allocation.region;
  }
  return nullptr;
}

void Memory::note_write(const void* to, const void* from, std::size_t bytes) {
  const auto followed_at = [&](const void* address) -> Region* {
    Region* region = region_at(address);
    return region != nullptr && region->unset.is_following() && region->holds(address, bytes)
               ? region
               : nullptr;
  };
  Region* target = followed_at(to);
  if (target == nullptr) return;
  if (const Region* source = followed_at(from)) {
    target->unset.copy(target->offset_of(to), source->unset, source->offset_of(from), bytes);
  } else {
    target->unset.mark_written(target->offset_of(to), bytes);
  }
}

std::size_t Memory::available() const { return device_memory_bytes() - allocated_; }

std::optional<v1::Fault> Memory::check_canaries() const {
  for (const auto& [start, allocation] : allocations_) {
    if (!allocation.storage) continue;
    if (auto fault = allocation.storage->check_canaries()) return without_argument(fault);
  }
  return std::nullopt;
}

std::optional<v1::Fault> Memory::explain_address(const void* address) const {
  if (const Region* freed = find_freed(address)) {
    return wire::make_fault(v1::Fault::OUT_OF_BOUNDS,
                            "accessed " + freed->element_at(address) + " after it was freed");
  }
  for (const auto& [start, allocation] : allocations_) {
    if (!allocation.storage) continue;
    if (auto fault = allocation.storage->explain_address(address)) return without_argument(fault);
  }
  return std::nullopt;
}

}  // namespace sil::emulator
