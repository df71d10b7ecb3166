#include "host/timing/timeline.h"

#include <fmt/core.h>

#include <map>

#include "host/result/units.h"
#include "host/timing/bottlenecks.h"

namespace sil::timing {
namespace {
using Recorded = v1::Timeline::Span;

bool is_on_gpu(const Recorded& span) { return span.kind() >= Recorded::KERNEL; }

const char* kind_of(const Recorded& span) {
  switch (span.kind()) {
    case Recorded::FUNCTION: return "function";
    case Recorded::NVTX_RANGE: return "range";
    case Recorded::KERNEL: return "kernel";
    case Recorded::COPY: return "copy";
    case Recorded::FILL: return "fill";
    default: return is_allocation(span) ? "allocation" : "call";
  }
}

std::string name_of(const Recorded& span) {
  if (span.kind() == Recorded::FILL) return "fill";
  if (span.kind() != Recorded::COPY) return span.name();
  return span.direction() == Recorded::TO_DEVICE ? "copy to the GPU"
         : span.direction() == Recorded::TO_HOST ? "copy to the host"
                                                 : "copy";
}

std::string detail_of(const Recorded& span) {
  if (span.kind() == Recorded::KERNEL)
    return fmt::format("{} x {} threads", span.blocks(), span.threads());
  return is_on_gpu(span) ? bytes_text(span.bytes()) + (span.is_pageable() ? ", pageable" : "") : "";
}

class Layout {
 public:
  // Threads and streams are numbered as they first appear.
  std::string row_of(const Recorded& span) {
    auto& numbers = is_on_gpu(span) ? streams_ : threads_;
    const std::size_t number = numbers.try_emplace(span.lane(), numbers.size() + 1).first->second;
    return fmt::format("{} {}", is_on_gpu(span) ? "GPU stream" : "CPU thread", number);
  }

  void add(const Recorded& span, std::string row) { spans_.emplace_back(span, std::move(row)); }

  std::vector<Timeline::Span> finish() {
    std::stable_sort(spans_.begin(), spans_.end(), [](const auto& a, const auto& b) {
      return std::pair(a.first.start(), b.first.end()) < std::pair(b.first.start(), a.first.end());
    });
    std::vector<Timeline::Span> laid;
    laid.reserve(spans_.size());
    for (const auto& [span, row] : spans_) {
      laid.push_back({kind_of(span), name_of(span), row_with_room(span, row), span.start() / 1e9,
                      (span.end() - span.start()) / 1e9, detail_of(span)});
    }
    return laid;
  }

 private:
  // A viewer drops a span that starts within another and outlasts it.
  std::string row_with_room(const Recorded& span, const std::string& row) {
    for (int copy = 1;; ++copy) {
      std::string name = copy == 1 ? row : fmt::format("{} ({})", row, copy);
      std::vector<std::int64_t>& ends = open_[name];
      while (!ends.empty() && ends.back() <= span.start()) ends.pop_back();
      if (!ends.empty() && ends.back() < span.end()) continue;
      ends.push_back(span.end());
      return name;
    }
  }

  std::map<std::uint32_t, std::size_t> threads_;
  std::map<std::uint32_t, std::size_t> streams_;
  std::vector<std::pair<Recorded, std::string>> spans_;
  std::map<std::string, std::vector<std::int64_t>> open_;
};

// One for each stream that got work from the calls within the range, which has this index.
std::map<std::string, Recorded> on_gpu(const v1::Timeline& recorded, int index,
                                       const std::multimap<std::uint32_t, const Recorded*>& work,
                                       Layout& layout) {
  const Recorded& range = recorded.spans(index);
  std::map<std::string, Recorded> by_row;
  for (int i = index; i < recorded.spans_size() && recorded.spans(i).start() <= range.end(); ++i) {
    const Recorded& call = recorded.spans(i);
    if (call.kind() != Recorded::CUDA_CALL || call.lane() != range.lane()) continue;
    for (auto [queued, end] = work.equal_range(call.correlation()); queued != end; ++queued) {
      const auto [found, is_new] = by_row.try_emplace(layout.row_of(*queued->second), range);
      Recorded& over = found->second;
      const Recorded& piece = *queued->second;
      over.set_start(is_new ? piece.start() : std::min(over.start(), piece.start()));
      over.set_end(is_new ? piece.end() : std::max(over.end(), piece.end()));
    }
  }
  return by_row;
}

}  // namespace

Timeline timeline_of(const v1::Timeline& recorded) {
  Layout layout;
  std::multimap<std::uint32_t, const Recorded*> work;
  for (const Recorded& span : recorded.spans()) {
    layout.add(span, layout.row_of(span));
    if (is_on_gpu(span)) work.emplace(span.correlation(), &span);
  }
  for (int i = 0; i < recorded.spans_size(); ++i) {
    if (recorded.spans(i).kind() != Recorded::NVTX_RANGE) continue;
    for (const auto& [row, range] : on_gpu(recorded, i, work, layout))
      layout.add(range, row + " NVTX");
  }
  return {.spans = layout.finish(),
          .is_cut = recorded.is_cut(),
          .bottlenecks = bottlenecks_of(recorded)};
}

}  // namespace sil::timing
