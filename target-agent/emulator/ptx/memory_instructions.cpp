// Loads, stores, atomics and copies, and the conversions of addresses.
#include <fmt/format.h>

#include "target-agent/emulator/ptx/float_lanes.h"
#include "target-agent/emulator/ptx/spaces.h"

namespace sil::emulator::translation {
namespace {

constexpr unsigned kWidestAccess = 16;

// Checks that are written out in full would make a longer function slow to compile.
bool is_short(const Operation& operation) {
  return operation.scopes.function.defined->body.size() <= 1000;
}

// What comes before the load or store of `bytes` at `a`.
std::string check_access(Operation& operation, const std::string& space, unsigned bytes,
                         bool stores) {
  const bool is_read_only = operation.take("nc") || operation.opcode() == "ldu";
  // Before CUDA 12, CUB's blocks tell each other of their progress by accesses that skip the cache.
  const bool is_cubs_flag = operation.take("cg") && operation.comes_from("/cub/");
  operation.drop_hints();
  operation.take("mmio");
  const std::string order =
      operation.take_any({"weak", "volatile", "relaxed", "acquire", "release"});
  const std::string scope = take_scope(operation);
  if (space == "param") return "";

  const bool is_plain = (order.empty() || order == "weak") && !is_cubs_flag;
  if (is_plain && !operation.scopes.linkage.options().is_checked) return "";
  if (is_plain && !space.empty() && space != "local") {
    const bool has_lease = space != "shared" && is_short(operation);
    const char* plain = stores ? "Store" : is_read_only ? "ReadOnlyLoad" : "Load";
    const std::string form = fmt::format("<{}, Plain::k{}>", bytes, plain);
    if (!has_lease) return fmt::format("before_plain{}(a, {}); ", form, operation.site());
    return fmt::format("static Lease lease; before_leased{}(thread, a, {}, lease); ", form,
                       operation.site());
  }
  std::string before = order == "release" ? fmt::format("fence({}); ", scope) : "";
  if (space == "local" && operation.scopes.has_local_arrays() && is_short(operation))
    before += fmt::format("if (!is_within(arrays, a - u64(locals), {})) ", bytes);
  return fmt::format("{}before_use(thread, a, {}, Use::k{}{}, {}); ", before, bytes,
                     is_plain              ? ""
                     : order == "volatile" ? "Volatile"
                                           : "Relaxed",
                     stores ? "Store" : "Load", operation.site());
}

std::string load_or_store(Operation& operation) {
  const bool stores = operation.opcode() == "st";
  const std::string space = take_space(operation);
  const unsigned lanes = operation.take_lanes();
  const Type type = operation.take_type();
  if (lanes * type.bytes() > kWidestAccess) throw Uncovered();
  std::string text =
      fmt::format("const u64 a = {}; ", operation.address(operation[stores ? 0 : 1], space));
  text += check_access(operation, space, lanes * type.bytes(), stores);
  const std::vector<ptx::Operand> values = operation.parts(operation[stores ? 1 : 0], lanes);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const std::string cell = fmt::format("(({}*)a)[{}]", type.storage(), lane);
    text += stores ? fmt::format("{} = {};", cell, operation.read(values[lane], type))
                   : operation.write(values[lane], type, cell);
  }
  return text;
}

// Of `old`, `b` and `c`.
std::string updated_float(const std::string& update, Type type, bool flushes) {
  if (update != "add") throw Uncovered();
  std::vector<std::string> lanes;
  lanes.reserve(type.lanes);
  for (unsigned lane = 0; lane < type.lanes; ++lane)
    lanes.push_back(float_in("old", type, lane, flushes) + " + " +
                    float_in("b", type, lane, flushes));
  return float_bits(lanes, type, flushes);
}

std::string updated(const std::string& update, Type type) {
  // Only the sums in global memory flush subnormal numbers.
  if (type.name == "f32") {
    return fmt::format("to_shared_space(a) == 0 ? {} : {}", updated_float(update, type, true),
                       updated_float(update, type, false));
  }
  if (type.is_float()) return updated_float(update, type, false);
  const std::map<std::string, std::string> updates = {{"add", "old + b"},
                                                      {"and", "old & b"},
                                                      {"or", "old | b"},
                                                      {"xor", "old ^ b"},
                                                      {"min", "lesser(old, b)"},
                                                      {"max", "greater(old, b)"},
                                                      {"inc", "old >= b ? 0 : old + 1"},
                                                      {"dec", "old == 0 || old > b ? b : old - 1"},
                                                      {"exch", "b"},
                                                      {"cas", "old == b ? c : old"}};
  return updates.at(update);
}

std::string atomic_update(Operation& operation) {
  const std::size_t first = operation.opcode() == "atom" ? 1 : 0;
  const std::string space = take_space(operation);
  const std::string scope = take_scope(operation);
  const std::string order = operation.take_any({"relaxed", "acquire", "release", "acq_rel"});
  const std::string update =
      operation.take_any({"add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"});
  operation.take("noftz");
  operation.drop_hints();
  const Type type = operation.take_type();
  if (update.empty() || operation.has_modifiers_left()) throw Uncovered();
  return fmt::format(
      "{release}const u64 a = {address}; before_use(thread, a, {bytes}, Use::{use}, {site}); "
      "const {T} old = *({T}*)a, b = {b}, c = {c}, next = {next}; *({T}*)a = next; {result} "
      "after_atomic((void*)a, {bytes}, next != old, {scope});",
      fmt::arg("release", order.find("rel") != order.npos && order != "relaxed"
                              ? fmt::format("fence({}); ", scope)
                              : ""),
      fmt::arg("address", operation.address(operation[first], space)),
      fmt::arg("bytes", type.bytes()), fmt::arg("use", update == "exch" ? "kExchange" : "kAtomic"),
      fmt::arg("site", operation.site()), fmt::arg("T", type.storage()),
      fmt::arg("b", operation.read(first + 1, type)),
      fmt::arg("c", update == "cas" ? operation.read(first + 2, type) : "0"),
      fmt::arg("next", updated(update, type)),
      fmt::arg("result", first == 1 ? operation.write(0, type, "old") : ""),
      fmt::arg("scope", scope));
}

// Every space but the shared one has the host's addresses.
std::string convert_address(Operation& operation) {
  const bool to_space = operation.take("to");
  const std::string space = take_space(operation);
  const Type type = operation.take_type();
  if (type.bits != 64) throw Uncovered();
  std::string address = operation.read(1, type);
  if (space == "shared") {
    address = to_space ? fmt::format("to_shared_space({})", address)
                       : fmt::format("from_shared_space(addresses, u32({}))", address);
  }
  return operation.write(0, type, address);
}

std::string test_space(Operation& operation) {
  const std::string shared = "to_shared_space(a) != 0";
  const std::string local = "is_in_local_space(a)";
  const std::string constant = "is_in_constant_space(a)";
  const std::map<std::string, std::string> tests = {
      {"shared", shared},
      {"local", local},
      {"const", constant},
      {"global", fmt::format("!({} || {} || {})", shared, local, constant)}};
  const auto test = tests.find(take_space(operation));
  if (test == tests.end()) throw Uncovered();
  return fmt::format("const u64 a = {}; {}", operation.read(1, kU64),
                     operation.write(0, kPredicate, test->second));
}

std::string copy_asynchronously(Operation& operation) {
  if (!operation.take("async")) throw Uncovered();
  if (operation.take("commit_group")) return "commit_copies(thread);";
  if (operation.take("wait_all")) return "finish_copies(thread);";
  if (operation.take("wait_group"))
    return fmt::format("wait_for_groups(thread, {});", operation.read(0, kU32));
  if (operation.take("mbarrier") && operation.take("arrive")) {
    operation.take("b64");
    // Without `.noinc`, its arrival only makes up for the one that it adds to those expected.
    const bool counts = operation.take("noinc");
    return fmt::format("leave_copies_at(thread, {0}); arrive_at_barrier({0}, {1}, false, {2});",
                       operation.address(operation[0], take_space(operation)), counts ? 1 : 0,
                       operation.site());
  }
  const bool has_policy = operation.take("L2::cache_hint");
  operation.drop_hints();
  if (take_space(operation) != "shared" || take_space(operation) != "global" ||
      operation.has_modifiers_left())
    throw Uncovered();
  const std::uint64_t bytes = operation[2].value;
  if (bytes != 4 && bytes != 8 && bytes != 16)
    throw Malformed("`cp.async` copies 4, 8 or 16 bytes");
  std::string from_bytes = std::to_string(bytes);
  if (operation.count() > (has_policy ? 4 : 3)) {
    const ptx::Operand& limit = operation[3];
    const bool ignores =
        !limit.name.empty() && operation.scopes.resolve(limit.name).type.kind == 'p';
    from_bytes = ignores ? fmt::format("{} ? 0 : {}", operation.read(limit, kPredicate), bytes)
                         : operation.read(limit, kU32);
  }
  return fmt::format(
      "start_copy(thread, {}, {}, {}, {}, {});", operation.address(operation[0], "shared"),
      operation.address(operation[1], "global"), bytes, from_bytes, operation.site());
}

// These change no result. A policy is only ever given to the caches.
std::string advise_caches(Operation& operation) {
  operation.take_rest();
  return operation.opcode() == "createpolicy" ? operation.write(0, kU64, "0") : "";
}

}  // namespace

Translators memory_instructions() {
  return {{"ld", load_or_store},           {"ldu", load_or_store},
          {"st", load_or_store},           {"atom", atomic_update},
          {"red", atomic_update},          {"cvta", convert_address},
          {"isspacep", test_space},        {"cp", copy_asynchronously},
          {"prefetch", advise_caches},     {"prefetchu", advise_caches},
          {"createpolicy", advise_caches}, {"applypriority", advise_caches}};
}

}  // namespace sil::emulator::translation
