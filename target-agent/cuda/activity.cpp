#include "target-agent/cuda/activity.h"

#include <unistd.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <set>
#include <tuple>

#include "target-agent/cuda/device.h"
#include "target-agent/cuda/service_kernels.h"

namespace sil::cuda {
namespace {
using Span = v1::Timeline::Span;

// With these, a timeline fits a message.
constexpr int kMostSpans = 20'000;
constexpr std::size_t kLongestName = 300;

// "cudaMemcpyAsync_ptsz_v7000" and "cuMemAlloc_v2" without their endings.
std::string name_of(const Span& span) {
  const std::string& name = span.name();
  if (span.kind() == Span::CUDA_CALL) return name.substr(0, name.find('_', 2));
  const bool is_mangled = span.kind() == Span::KERNEL && name.starts_with("_Z");
  return (is_mangled ? boost::core::demangle(name.c_str()) : name).substr(0, kLongestName);
}

// They do no work, and our shim makes some of them.
bool is_bookkeeping(const std::string& name) {
  return name.starts_with("__cuda") || name.starts_with("cudaPeekAtLastError") ||
         name.starts_with("cudaGetLastError") || name.starts_with("cuCtxGetCurrent") ||
         name.starts_with("cuKernelGetName") || name.starts_with("cuFuncGetName");
}

}  // namespace

std::vector<float> kernel_seconds_in(std::span<const cupti::Record> records) {
  std::vector<float> seconds;
  std::int64_t busy = 0;
  std::int64_t counted_until = 0;
  for (const cupti::Record& record : records) {
    const Span& span = record.span;
    if (span.name() == ServiceKernels::kBeginMark) {
      busy = counted_until = 0;
    } else if (span.name() == ServiceKernels::kEndMark) {
      seconds.push_back(static_cast<float>(busy / 1e9));
    } else if (span.end() > counted_until) {
      busy += span.end() - std::max(span.start(), counted_until);
      counted_until = span.end();
    }
  }
  return seconds;
}

void add_timeline(std::span<const cupti::Record> records, std::span<const CallTimes> calls,
                  v1::RunResult& result) {
  std::vector<cupti::Record> kept;
  std::set<std::uint32_t> correlations;
  for (const CallTimes& call : calls) {
    Span& whole = kept.emplace_back().span;
    whole.set_start(call.start);
    whole.set_end(call.finished);
    whole.set_lane(::getpid());
    for (const cupti::Record& record : records) {
      const Span& span = record.span;
      if (span.kind() >= Span::KERNEL || span.start() < call.start || span.start() > call.returned)
        continue;
      // A call of the runtime comes before the driver's calls that it makes, and has their number.
      if (span.kind() == Span::CUDA_CALL &&
          (!correlations.insert(span.correlation()).second || is_bookkeeping(span.name()))) {
        continue;
      }
      kept.push_back(record);
    }
  }
  std::copy_if(records.begin(), records.end(), std::back_inserter(kept), [&](const auto& record) {
    return record.span.kind() >= Span::KERNEL && correlations.contains(record.span.correlation());
  });
  std::stable_sort(kept.begin(), kept.end(),
                   [](const auto& a, const auto& b) { return a.span.start() < b.span.start(); });

  v1::Timeline& timeline = *result.mutable_timeline();
  timeline.set_multiprocessors(attribute(kMultiprocessors));
  timeline.set_is_cut(kept.size() > kMostSpans);
  kept.resize(std::min<std::size_t>(kept.size(), kMostSpans));
  std::set<std::tuple<std::string, unsigned, unsigned>> known;
  for (const cupti::Record& record : kept) {
    Span& span = *timeline.add_spans() = record.span;
    span.set_name(name_of(span));
    span.set_start(span.start() - calls[0].start);
    span.set_end(std::max(span.start(), span.end() - calls[0].start));
    if (span.kind() != Span::KERNEL ||
        !known.emplace(span.name(), span.threads(), record.shared_bytes).second)
      continue;
    v1::KernelUse& use = *result.add_kernels();
    use = kernel_use(span.threads(), record.registers, record.local_bytes, record.shared_bytes);
    use.set_name(span.name());
    if (record.local_bytes > 0) use.set_symbol(record.span.name());
  }
}

}  // namespace sil::cuda
