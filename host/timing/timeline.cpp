#include "host/timing/timeline.h"

#include <fmt/core.h>

#include <map>

#include "host/result/units.h"
#include "host/timing/bottlenecks.h"

namespace sil::timing {
namespace {

const char* kind_of(const Activity& span) {
  switch (span.kind) {
    case Activity::Kind::function: return "function";
    case Activity::Kind::nvtx_range: return "range";
    case Activity::Kind::kernel: return "kernel";
    case Activity::Kind::copy: return "copy";
    case Activity::Kind::fill: return "fill";
    default: return is_allocation(span) ? "allocation" : "call";
  }
}

std::string name_of(const Activity& span) {
  if (span.kind == Activity::Kind::fill) return "fill";
  if (span.kind != Activity::Kind::copy) return span.name;
  return span.direction == Activity::Direction::to_device ? "copy to the GPU"
         : span.direction == Activity::Direction::to_host ? "copy to the host"
                                                          : "copy";
}

std::string detail_of(const Activity& span) {
  if (span.kind == Activity::Kind::kernel)
    return fmt::format("{} x {} threads", span.blocks, span.threads);
  return span.is_on_gpu() ? bytes_text(span.bytes) + (span.is_pageable ? ", pageable" : "") : "";
}

class Layout {
 public:
  // Threads and streams are numbered as they first appear.
  std::string row_of(const Activity& span) {
    auto& numbers = span.is_on_gpu() ? streams_ : threads_;
    const std::size_t number = numbers.try_emplace(span.lane, numbers.size() + 1).first->second;
    return fmt::format("{} {}", span.is_on_gpu() ? "GPU stream" : "CPU thread", number);
  }

  void add(const Activity& span, std::string row) { spans_.emplace_back(span, std::move(row)); }

  std::vector<Timeline::Span> finish() {
    std::stable_sort(spans_.begin(), spans_.end(), [](const auto& a, const auto& b) {
      return std::pair(a.first.start, b.first.end) < std::pair(b.first.start, a.first.end);
    });
    std::vector<Timeline::Span> laid;
    laid.reserve(spans_.size());
    for (const auto& [span, row] : spans_) {
      laid.push_back({kind_of(span), name_of(span), row_with_room(span, row), span.start / 1e9,
                      (span.end - span.start) / 1e9, detail_of(span)});
    }
    return laid;
  }

 private:
  // A viewer drops a span that starts within another and outlasts it.
  std::string row_with_room(const Activity& span, const std::string& row) {
    for (int copy = 1;; ++copy) {
      std::string name = copy == 1 ? row : fmt::format("{} ({})", row, copy);
      std::vector<std::int64_t>& ends = open_[name];
      while (!ends.empty() && ends.back() <= span.start) ends.pop_back();
      if (!ends.empty() && ends.back() < span.end) continue;
      ends.push_back(span.end);
      return name;
    }
  }

  std::map<std::uint32_t, std::size_t> threads_;
  std::map<std::uint32_t, std::size_t> streams_;
  std::vector<std::pair<Activity, std::string>> spans_;
  std::map<std::string, std::vector<std::int64_t>> open_;
};

// One for each stream that got work from the calls within the range, which has this index.
std::map<std::string, Activity> on_gpu(const Trace& recorded, std::size_t index,
                                       const std::multimap<std::uint32_t, const Activity*>& work,
                                       Layout& layout) {
  const Activity& range = recorded.spans[index];
  std::map<std::string, Activity> by_row;
  for (std::size_t i = index; i < recorded.spans.size() && recorded.spans[i].start <= range.end;
       ++i) {
    const Activity& call = recorded.spans[i];
    if (call.kind != Activity::Kind::cuda_call || call.lane != range.lane) continue;
    for (auto [queued, end] = work.equal_range(call.correlation); queued != end; ++queued) {
      const auto [found, is_new] = by_row.try_emplace(layout.row_of(*queued->second), range);
      Activity& over = found->second;
      const Activity& piece = *queued->second;
      over.start = is_new ? piece.start : std::min(over.start, piece.start);
      over.end = is_new ? piece.end : std::max(over.end, piece.end);
    }
  }
  return by_row;
}

}  // namespace

Timeline timeline_of(const Trace& recorded) {
  Layout layout;
  std::multimap<std::uint32_t, const Activity*> work;
  for (const Activity& span : recorded.spans) {
    layout.add(span, layout.row_of(span));
    if (span.is_on_gpu()) work.emplace(span.correlation, &span);
  }
  for (std::size_t i = 0; i < recorded.spans.size(); ++i) {
    if (recorded.spans[i].kind != Activity::Kind::nvtx_range) continue;
    for (const auto& [row, range] : on_gpu(recorded, i, work, layout))
      layout.add(range, row + " NVTX");
  }
  return {
      .spans = layout.finish(), .is_cut = recorded.is_cut, .bottlenecks = bottlenecks_of(recorded)};
}

}  // namespace sil::timing
