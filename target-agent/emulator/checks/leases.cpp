#include "target-agent/emulator/checks/leases.h"

#include <algorithm>

namespace sil::emulator {

Leases::~Leases() {
  for (silpil_cpu::Lease* lease : with_free_reads_) lease->free_addresses = 0;
}

void Leases::free_reads(silpil_cpu::Lease& lease, const Region& region, std::size_t bytes) {
  if (lease.free_addresses == 0) with_free_reads_.push_back(&lease);
  lease.free_start = reinterpret_cast<std::uintptr_t>(region.bytes.data());
  lease.free_addresses = region.bytes.size() - bytes + 1;
}

void Leases::stride_through_input(silpil_cpu::Lease& lease, const Region& region,
                                  const MemoryAccess& access) {
  const auto [thread, last, step] = silpil_cpu::sweep;
  const std::size_t offset = region.offset_of(access.address);
  const std::size_t bytes = step > 0 ? region.bytes.size() - offset : offset + access.bytes;
  grant({&lease, thread + step * (bytes / access.bytes)}, access);
}

bool Leases::open(silpil_cpu::Lease& lease, Region& region, const MemoryAccess& access,
                  bool is_read_only) {
  if (region.kind != Region::Kind::kGlobal || !region.has_own_pages) return false;
  const auto [thread, last, step] = silpil_cpu::sweep;
  const std::size_t page = region.offset_of(access.address) / Region::kPageBytes;
  const std::span<std::byte> rest = region.bytes.subspan(page * Region::kPageBytes);
  const std::size_t count = std::min(rest.size(), Region::kPageBytes) / access.bytes;
  const Stride whole{{rest.data(), access.bytes, access.mode, access.code},
                     static_cast<std::uint32_t>(step > 0 ? thread : thread + 1 - count),
                     count,
                     Clock::now(),
                     is_read_only};
  const auto clashes = [&](const Open& other) {
    const Stride& stride = other.whole;
    return other.region == &region && other.page == page &&
           (stride.first_thread != whole.first_thread || stride.first.bytes != access.bytes ||
            (stride.is_read_only && writes(access.mode)) ||
            (is_read_only && writes(stride.first.mode)));
  };
  if (std::ranges::any_of(open_, clashes) || !checks_.allows_stride(region, whole)) return false;
  ++region.open_leases;
  grant({&lease, thread + step * count, &region, page, whole}, access);
  return true;
}

void Leases::grant(const Open& open, const MemoryAccess& access) {
  const auto [thread, last, step] = silpil_cpu::sweep;
  open.lease->base = reinterpret_cast<std::uintptr_t>(access.address) - thread * access.bytes;
  open.lease->next = thread + step;
  open.lease->is_open = true;
  open_.push_back(open);
  end_sweep_before(open.end);
}

void Leases::end_sweep_before(silpil_cpu::Address thread) {
  silpil_cpu::Sweep& sweep = silpil_cpu::sweep;
  if ((thread - sweep.thread) * sweep.step <= (sweep.last - sweep.thread) * sweep.step)
    sweep.last = thread - sweep.step;
}

template <class Choose>
void Leases::close_if(const Choose& is_chosen) {
  std::erase_if(open_, [&](const Open& open) {
    if (!is_chosen(open)) return false;
    silpil_cpu::Lease& lease = *open.lease;
    const bool is_forward = silpil_cpu::sweep.step > 0;
    const std::size_t unused = (open.end - lease.next) * silpil_cpu::sweep.step;
    lease.next = silpil_cpu::Lease::kNobody;
    lease.is_open = false;
    if (open.region == nullptr) return true;
    Stride made = open.whole;
    made.count -= unused;
    if (!is_forward) {
      made.first.address =
          static_cast<const std::byte*>(made.first.address) + unused * made.first.bytes;
      made.first_thread += unused;
    }
    --open.region->open_leases;
    checks_.announce([&](auto& check) { check.on_stride(*open.region, made); });
    return true;
  });
}

void Leases::fit_sweep() {
  close_if([](const Open& open) { return open.end == silpil_cpu::sweep.thread; });
  for (const Open& open : open_) end_sweep_before(open.end);
}

void Leases::close(const silpil_cpu::Lease& lease) {
  close_if([&](const Open& open) { return open.lease == &lease; });
}

void Leases::close_near(const Region& region, const void* address, std::size_t bytes) {
  const std::size_t offset = region.offset_of(address);
  close_if([&](const Open& open) {
    return open.region == &region && open.page >= offset / Region::kPageBytes &&
           open.page <= (offset + bytes - 1) / Region::kPageBytes;
  });
}

void Leases::close_all() {
  close_if([](const Open&) { return true; });
}

}  // namespace sil::emulator
