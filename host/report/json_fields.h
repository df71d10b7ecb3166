#pragma once

#include <tuple>

#include "host/result/result.h"

// The records that JSON holds member for member, by their names there. Writer and reader both go by
// these lists.
namespace sil::report {

template <class Record, class Member>
struct Field {
  const char* name;
  Member Record::*member;
};
template <class Record, class Member>
Field(const char*, Member Record::*) -> Field<Record, Member>;

constexpr auto fields_of(const Method& /*record*/) {
  return std::tuple{Field{"timer", &Method::timer}, Field{"cache", &Method::cache},
                    Field{"no_cupti", &Method::no_cupti},
                    Field{"copy_bytes_per_second", &Method::copy_bytes_per_second}};
}

constexpr auto fields_of(const Shard& /*record*/) {
  return std::tuple{Field{"index", &Shard::index}, Field{"count", &Shard::count},
                    Field{"tests", &Shard::tests}, Field{"plan", &Shard::plan}};
}

constexpr auto fields_of(const Estimate& /*record*/) {
  return std::tuple{
      Field{"samples", &Estimate::samples}, Field{"median", &Estimate::median},
      Field{"spread", &Estimate::spread},   Field{"p99", &Estimate::p99},
      Field{"worst", &Estimate::worst},     Field{"uncertainty", &Estimate::uncertainty}};
}

constexpr auto fields_of(const Sampled& /*record*/) {
  return std::tuple{Field{"call", &Sampled::call}, Field{"kernels", &Sampled::kernels},
                    Field{"gpu_mhz", &Sampled::gpu_mhz}, Field{"flags", &Sampled::flags}};
}

constexpr auto fields_of(const Before& /*record*/) {
  return std::tuple{Field{"seconds", &Before::seconds},
                    Field{"kernel_seconds", &Before::kernel_seconds},
                    Field{"ratio", &Before::ratio}};
}

constexpr auto fields_of(const KernelUse& /*record*/) {
  return std::tuple{Field{"name", &KernelUse::name},
                    Field{"threads", &KernelUse::threads},
                    Field{"registers", &KernelUse::registers},
                    Field{"local_bytes", &KernelUse::local_bytes},
                    Field{"spilled_bytes", &KernelUse::spilled_bytes},
                    Field{"shared_bytes", &KernelUse::shared_bytes},
                    Field{"occupancy", &KernelUse::occupancy}};
}

constexpr auto fields_of(const Timeline::Span& /*record*/) {
  using Span = Timeline::Span;
  return std::tuple{Field{"kind", &Span::kind},       Field{"name", &Span::name},
                    Field{"row", &Span::row},         Field{"start", &Span::start},
                    Field{"seconds", &Span::seconds}, Field{"detail", &Span::detail}};
}

constexpr auto fields_of(const Timeline::Bottleneck& /*record*/) {
  using Bottleneck = Timeline::Bottleneck;
  return std::tuple{Field{"kind", &Bottleneck::kind}, Field{"message", &Bottleneck::message},
                    Field{"seconds", &Bottleneck::seconds}};
}

constexpr auto fields_of(const Timeline& /*record*/) {
  return std::tuple{Field{"case", &Timeline::case_id}, Field{"cut", &Timeline::is_cut},
                    Field{"bottlenecks", &Timeline::bottlenecks}, Field{"spans", &Timeline::spans}};
}

constexpr auto fields_of(const Excerpt& /*record*/) {
  return std::tuple{Field{"file", &Excerpt::file}, Field{"first_line", &Excerpt::first_line},
                    Field{"lines", &Excerpt::lines}};
}

constexpr auto fields_of(const ErrorMap& /*record*/) {
  return std::tuple{Field{"case", &ErrorMap::case_id},
                    Field{"arg", &ErrorMap::argument},
                    Field{"shape", &ErrorMap::shape},
                    Field{"wrong", &ErrorMap::wrong},
                    Field{"columns", &ErrorMap::columns},
                    Field{"cell_rows", &ErrorMap::cell_rows},
                    Field{"cell_columns", &ErrorMap::cell_columns},
                    Field{"cells", &ErrorMap::cells},
                    Field{"first", &ErrorMap::first},
                    Field{"got", &ErrorMap::got},
                    Field{"want", &ErrorMap::want}};
}

constexpr auto fields_of(const Signal& /*record*/) {
  return std::tuple{Field{"case", &Signal::case_id}, Field{"name", &Signal::name},
                    Field{"steps", &Signal::steps}, Field{"got", &Signal::got},
                    Field{"want", &Signal::want}};
}

template <class Record>
concept HasFields = requires(const Record& record) {
  fields_of(record);
};

// `visit(name, member)`.
template <class Record, class Visit>
void for_each_field(Record& record, const Visit& visit) {
  std::apply([&](auto... field) { (visit(field.name, record.*field.member), ...); },
             fields_of(record));
}

}  // namespace sil::report
