#include "host/report/trace.h"

#include <cmath>
#include <map>

#include "host/report/json_document.h"
#include "host/report/text.h"

namespace sil::report {
namespace {

double microseconds(double seconds) { return std::round(seconds * 1e9) / 1e3; }

class Trace {
 public:
  void add(const std::string& title, const Timeline& timeline) {
    process_ = ++last_id_;
    rows_.clear();
    name("process_name", process_, title);
    // Viewers order the rows by their numbers.
    for (const Timeline::Span& span : timeline.spans) rows_[span.row] = 0;
    for (auto& [row, id] : rows_) name("thread_name", id = ++last_id_, row);
    for (const Timeline::Span& span : timeline.spans) {
      events_.push_back({{"ph", "X"},
                         {"pid", process_},
                         {"tid", rows_[span.row]},
                         {"ts", microseconds(span.start)},
                         {"dur", microseconds(span.seconds)},
                         {"cat", span.kind},
                         {"name", printable(span.name)},
                         {"args", {{"detail", span.detail}}}});
    }
    for (const Timeline::Bottleneck& bottleneck : timeline.bottlenecks) {
      name("thread_name", ++last_id_, "Bottleneck: " + bottleneck.kind);
      events_.push_back({{"ph", "i"},
                         {"s", "t"},
                         {"pid", process_},
                         {"tid", last_id_},
                         {"ts", 0},
                         {"cat", "bottleneck"},
                         {"name", printable(bottleneck.message)}});
    }
  }

  std::string text() && {
    const Json whole = {{"displayTimeUnit", "ns"}, {"traceEvents", std::move(events_)}};
    return whole.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }

 private:
  void name(const char* what, int thread, const std::string& text) {
    events_.push_back({{"ph", "M"},
                       {"pid", process_},
                       {"tid", thread},
                       {"name", what},
                       {"args", {{"name", printable(text)}}}});
  }

  Json events_ = Json::array();
  // No thread shares its number with one of another process.
  int last_id_ = 0;
  int process_ = 0;
  std::map<std::string, int> rows_;
};

}  // namespace

std::string to_trace(std::span<const RunResult> runs) {
  Trace trace;
  for (const RunResult& run : runs) {
    for (const TestResult& test : run.tests) {
      if (!test.timeline) continue;
      trace.add((runs.size() > 1 ? run.target.board + ": " : "") + test.name + ", case " +
                    test.timeline->case_id,
                *test.timeline);
    }
  }
  return std::move(trace).text();
}

}  // namespace sil::report
