#include "host/init/hand_written.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <cstring>
#include <regex>
#include <set>

#include "host/init/signature.h"
#include "host/init/usage.h"

namespace sil::init {
namespace {

using suite::Role;

constexpr const char* kLongRange = R"("1..100000")";
constexpr const char* kSideRange = R"("1..200")";

// The function, and those of its source that it names, at any remove.
std::vector<const Function*> reach_of(const Function& function, const Inventory& inventory) {
  std::vector<const Function*> reached = {&function};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    std::set<std::string_view> words;
    for (const cxx::Token& token : reached[i]->body.code) words.insert(token.text);
    for (const Function& other : inventory.functions) {
      if (words.contains(other.bare_name()) &&
          std::count(reached.begin(), reached.end(), &other) == 0)
        reached.push_back(&other);
    }
  }
  return reached;
}

// "cublas" for cublasSgemm.
std::set<std::string> libraries_of(const std::vector<const Function*>& functions) {
  std::set<std::string> libraries;
  for (const char* library : {"cublas", "cufft", "cusolver", "cusparse", "curand", "cudnn"}) {
    const auto calls = [&](const cxx::Token& word) {
      const std::size_t length = std::strlen(library);
      return word.text.starts_with(library) && word.text.size() > length &&
             std::isupper(static_cast<unsigned char>(word.text[length])) != 0;
    };
    for (const Function* function : functions) {
      if (std::ranges::any_of(function->body.code, calls)) libraries.insert(library);
    }
  }
  return libraries;
}

class Guesser {
 public:
  Guesser(const Function& function, const Inventory& inventory)
      : function_(function), inventory_(inventory), types_(inventory, function) {}

  Draft run() && {
    draft_ = start_draft(function_, types_);
    for (const Declarator& parameter : function_.parameters)
      add_argument(parameter, types_, draft_);
    choose_sizes();
    if (function_.is_kernel) choose_launch();
    std::size_t nth_array = 0;
    for (DraftArgument& argument : draft_.arguments) {
      if (!suite::is_array(argument.role)) continue;
      const Usage usage = usage_of(argument.name, function_);
      choose_role(argument, usage);
      choose_shape(argument, usage, nth_array++);
      is_on_host_ |= usage.is_on_host;
    }
    if (!function_.is_kernel) describe_entry();
    add_symbols();
    finish_draft(types_, draft_);
    return std::move(draft_);
  }

 private:
  static bool is_integer(const DraftArgument& argument) {
    const std::optional<ElementType> type = element_type_of(argument.type);
    return argument.role == Role::value && type && type->lanes == 1 && !is_floating(type->scalar) &&
           type->bytes() >= 4;
  }

  // The first integer whose name matches, in any case. Else empty.
  [[nodiscard]] std::string integer_named(const char* pattern) const {
    const std::regex names(pattern);
    for (const DraftArgument& argument : draft_.arguments) {
      if (is_integer(argument) &&
          std::regex_match(boost::to_lower_copy(argument.name.substr(0, 64)), names))
        return argument.name;
    }
    return "";
  }

  void set(const std::string& name, const std::string& value) {
    for (DraftArgument& argument : draft_.arguments) {
      if (argument.name == name) argument.value = value;
    }
  }

  void choose_sizes() {
    const std::string rows = integer_named(R"(h|ny|\w*(height|rows))");
    const std::string columns = integer_named(R"(w|nx|\w*(width|cols|columns))");
    const std::string m = integer_named("m");
    const std::string n = integer_named("n");
    if (!rows.empty() && !columns.empty()) {
      shape_ = {rows, columns};
    } else if (!m.empty() && !n.empty()) {
      shape_ = {m, n};
      inner_ = integer_named("k");
    } else {
      std::string length =
          n.empty() ? integer_named(R"((n|num)_\w+|\w*(len|length|count|size|elements|num\w*))")
                    : n;
      if (length.empty()) length = integer_named(R"(\w+)");
      shape_ = {length.empty() ? add_size(draft_, "n", "1024") : length};
    }
    for (const std::string& size : shape_) set(size, shape_.size() == 1 ? kLongRange : kSideRange);
    set(inner_, kSideRange);
    set(integer_named(R"(ld\w?|\w*(stride|pitch))"), shape_.size() == 2 ? "200" : "1");
  }

  // As the source launches it, bounds it, or sizes its shared memory.
  [[nodiscard]] std::optional<std::int64_t> written_block() const {
    const auto fits = [](std::optional<std::int64_t> threads) {
      return threads > 0 && threads <= 1024;
    };
    for (const Function& caller : inventory_.functions) {
      const cxx::Tokens& body = caller.body;
      const std::size_t launch = body.search({function_.bare_name(), "<<<"});
      const std::size_t comma = body.find({launch, body.code.size()}, {","});
      if (!body[comma + 2].is({">>", ","})) continue;
      if (const auto threads = types_.value_of(std::string(body[comma + 1].text)); fits(threads))
        return threads;
    }
    if (fits(types_.value_of(function_.launch_bound)))
      return types_.value_of(function_.launch_bound);
    return std::nullopt;
  }

  // The first extent of its first array in shared memory.
  [[nodiscard]] std::optional<std::int64_t> shared_extent(std::int64_t most) const {
    const cxx::Tokens& body = function_.body;
    const std::size_t open = body.search({"["}, body.search({"__shared__"}));
    if (body[open + 2] != "]") return std::nullopt;
    const std::optional<std::int64_t> extent = types_.value_of(std::string(body[open + 1].text));
    return extent > 0 && extent <= most ? extent : std::nullopt;
  }

  void choose_launch() {
    std::int64_t threads = 0;
    if (function_.has({"threadIdx", ".", "y"})) {
      const std::int64_t side = shared_extent(32).value_or(16);
      threads = side * side;
      draft_.keys.push_back({"grid",
                             fmt::format(R"toml(["ceil_div({0}, {2})", "ceil_div({1}, {2})"])toml",
                                         shape_.back(), shape_.front(), side),
                             "a thread for each element"});
      draft_.keys.push_back({"block", fmt::format("[{0}, {0}]", side), "as you launch it"});
    } else {
      threads = written_block().value_or(shared_extent(1024).value_or(256));
      blocks_ =
          fmt::format("ceil_div({}, {})",
                      shape_.size() == 1 ? shape_[0] : shape_[0] + " * " + shape_[1], threads);
      draft_.keys.push_back({"grid", toml_string(blocks_), "a thread for each element"});
      draft_.keys.push_back({"block", std::to_string(threads), "as you launch it"});
    }
    if (function_.has({"extern", "__shared__"}))
      draft_.keys.push_back({"shared", std::to_string(8 * threads), "8 bytes for each thread"});
  }

  static void choose_role(DraftArgument& array, const Usage& usage) {
    if (array.role == Role::in) return;
    array.guessed.emplace_back("role");
    if (usage.is_accumulated) array.value = toml_string("const(0)");
    if (!usage.is_accumulated && !usage.escapes && usage.is_read != usage.is_written)
      array.role = usage.is_read ? Role::in : Role::out;
  }

  void choose_shape(DraftArgument& array, const Usage& usage, std::size_t nth) const {
    std::vector<std::string>& sizes = array.dimensions;
    if (!sizes.empty() && std::count(sizes.begin(), sizes.end(), "") == 0) return;
    array.guessed.emplace_back("size");
    if (sizes.size() > 1) {
      std::replace(sizes.begin(), sizes.end(), std::string(), shape_[0]);
    } else if (usage.only_index == "0") {
      sizes = {"1"};
    } else if (usage.only_index == "blockIdx.x" && !blocks_.empty()) {
      sizes = {blocks_};
    } else {
      sizes = shape_;
      // As in a product of matrices.
      if (!inner_.empty() && nth < 2) sizes[1 - nth] = inner_;
    }
  }

  void describe_entry() {
    if (!is_on_host_)
      draft_.keys.push_back({"memory", R"("device")", R"(or "host", "pinned", "managed")"});
    std::vector<std::string> libraries;
    for (const std::string& library : libraries_of(reach_of(function_, inventory_)))
      libraries.push_back(toml_string(library));
    if (!libraries.empty())
      draft_.keys.push_back({"libraries", fmt::format("[{}]", fmt::join(libraries, ", "))});
  }

  void add_symbols() {
    const std::vector<const Function*> reached = reach_of(function_, inventory_);
    for (const Declarator& written : inventory_.symbols) {
      bool is_used = false;
      bool is_set_by_host = false;
      for (const Function* each : reached)
        (each->is_kernel || each->is_on_device ? is_used : is_set_by_host) |=
            each->has({written.name});
      const Declarator symbol = types_.resolved(written);
      if (!is_used || is_set_by_host || symbol.pointers > 0 ||
          std::count(symbol.extents.begin(), symbol.extents.end(), "") > 0)
        continue;
      draft_.symbols.push_back(
          {Role::in,
           types_.adopt(symbol.type),
           symbol.name,
           symbol.extents.empty() ? std::vector<std::string>{"1"} : symbol.extents,
           {"role"}});
    }
  }

  const Function& function_;
  const Inventory& inventory_;
  Types types_;
  Draft draft_;
  // Of most arrays, and the size that a product sums over, if it seems to be one.
  std::vector<std::string> shape_;
  std::string inner_;
  // Empty unless its grid has one dimension.
  std::string blocks_;
  bool is_on_host_ = false;
};

}  // namespace

bool is_testable(const Function& function, const Inventory& inventory) {
  if (function.is_kernel) return true;
  if (!function.is_public || function.name == "main" || function.parameters.empty()) return false;
  const std::vector<const Function*> reached = reach_of(function, inventory);
  const auto launches = [](const Function* each) {
    return each->is_kernel || each->has({"<<<"}) || each->has({"thrust"}) || each->has({"cub"});
  };
  return std::any_of(reached.begin(), reached.end(), launches) || !libraries_of(reached).empty();
}

Draft draft_of(const Function& function, const Inventory& inventory) {
  return Guesser(function, inventory).run();
}

}  // namespace sil::init
