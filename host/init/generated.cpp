#include "host/init/generated.h"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <regex>
#include <set>

#include "host/init/signature.h"

namespace sil::init {
namespace {

using suite::Role;
using Words = std::vector<std::string>;

constexpr std::size_t kLongestName = 256;

std::optional<std::smatch> matched(const std::string& text, const std::regex& pattern) {
  std::smatch found;
  if (text.size() > kLongestName || !std::regex_search(text, found, pattern)) return std::nullopt;
  return found;
}

// For each of the entry's arguments, the shape that the example fills it with: {"12", "d5"} for a
// fixed and a bounded size, or "Unbounded". Nothing for outputs.
std::vector<Words> shapes_in(const Inventory& example, const std::string& entry) {
  static const std::regex kFiller(
      R"(argInit_((?:d?\d{1,9}|Unbounded)(?:x(?:d?\d{1,9}|Unbounded))+)_)");
  std::vector<Words> shapes;
  for (const Function& caller : example.functions) {
    const cxx::Tokens& body = caller.body;
    const std::size_t call = body.search({entry, "("});
    if (call == body.code.size()) continue;
    for (const cxx::Span argument : body.items_of(body.inside(call + 1))) {
      const std::string_view variable = body[argument.first].text;
      Words& shape = shapes.emplace_back();
      for (std::size_t at = 0; at + 2 < call; ++at) {
        if (!body.has(at + 1, {"(", variable}) && !body.has(at - 2, {variable, "="})) continue;
        const std::string word(body[at].text);
        if (const auto filler = matched(word, kFiller))
          boost::split(shape, filler->str(1), boost::is_any_of("x"));
      }
    }
    break;
  }
  return shapes;
}

class GeneratedGuesser {
 public:
  GeneratedGuesser(const Function& function, const Inventory& inventory)
      : function_(function), types_(inventory, function) {}

  Draft run(std::vector<Words> shapes) && {
    draft_ = start_draft(function_, types_);
    draft_.keys.push_back(
        {"layout", R"("column-major")", "unless it was generated with -rowmajor"});
    shapes.resize(function_.parameters.size());
    std::vector<Array> arrays;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      Array array{draft_.arguments.size(), shapes[i]};
      DraftArgument& argument = add_argument(unwrapped(i, array), types_, draft_);
      if (argument.role == Role::value) continue;
      if (argument.role == Role::inout) {
        argument.guessed.emplace_back("role");
        if (array.filled.empty()) argument.role = Role::out;
      }
      arrays.push_back(std::move(array));
    }
    for (const Array& array : arrays) choose_shape(draft_.arguments[array.argument], array);
    finish_draft(types_, draft_);
    return std::move(draft_);
  }

 private:
  struct Array {
    std::size_t argument = 0;
    Words filled;
    // 0 if its size is fixed.
    std::size_t variable_rank = 0;
  };

  // As a plain array. A list of sizes that follows it is skipped.
  Declarator unwrapped(std::size_t& index, Array& array) const {
    static const std::regex kEmx(R"(^emxArray_(\w+)$)");
    static const std::regex kCoderArray(R"(^(?:::)?coder::array<(.+),([1-9])U?>$)");
    Declarator parameter = function_.parameters[index];
    const std::string type = parameter.type;
    const bool has_sizes = parameter.name.ends_with("_data") &&
                           index + 1 < function_.parameters.size() &&
                           function_.parameters[index + 1].name ==
                               parameter.name.substr(0, parameter.name.size() - 4) + "size";
    if (const auto emx = matched(type, kEmx)) {
      parameter.type = emx->str(1);
      array.variable_rank = 2;
    } else if (const auto coder = matched(type, kCoderArray)) {
      parameter = {coder->str(1), parameter.name, parameter.is_const, 1};
      array.variable_rank = std::stoul(coder->str(2));
    } else if (has_sizes) {
      const Words& count = function_.parameters[++index].extents;
      array.variable_rank =
          std::clamp<std::int64_t>(count.empty() ? 1 : types_.value_of(count[0]).value_or(1), 1, 9);
      parameter.name.resize(parameter.name.size() - 5);
    }
    return parameter;
  }

  Words sizes_of(const std::string& name, const Words& shape) {
    Words sizes;
    for (const std::string& size : shape) {
      const bool is_fixed = std::isdigit(static_cast<unsigned char>(size[0])) != 0;
      const int most = size[0] == 'd' ? std::stoi(size.substr(1)) : 100;
      sizes.push_back(is_fixed ? size
                               : add_size(draft_, fmt::format("{}_{}", name, sizes.size() + 1),
                                          fmt::format(R"("1..{}")", std::max(most, 1))));
    }
    return sizes;
  }

  void choose_shape(DraftArgument& argument, const Array& array) {
    const bool is_variable = array.variable_rank > 0;
    const std::string count = is_variable                       ? ""
                              : argument.dimensions.size() == 1 ? argument.dimensions[0]
                                                                : "1";
    if (argument.dimensions.size() > 1) return;
    if (!array.filled.empty()) {
      argument.dimensions = sizes_of(argument.name, array.filled);
      // The generator keeps a column as a vector.
      if (array.filled.size() == 2 && array.filled[1] == "1") argument.dimensions.pop_back();
    } else if (const auto like = shape_by_count_.find(count);
               like != shape_by_count_.end() &&
               (!is_variable || like->second.size() == array.variable_rank)) {
      argument.dimensions = like->second;
    } else {
      argument.dimensions =
          is_variable || count.empty()
              ? sizes_of(argument.name,
                         Words(std::max<std::size_t>(array.variable_rank, 1), "Unbounded"))
              : Words{count};
    }
    if (array.filled.empty() && count != "1")
      argument.guessed.emplace_back(is_variable ? "size" : "shape");
    shape_by_count_.emplace(count, argument.dimensions);
  }

  const Function& function_;
  Types types_;
  Draft draft_;
  // The first for each number of elements; that of a variable size is empty.
  std::map<std::string, Words> shape_by_count_;
};

}  // namespace

std::string generated_library_in(std::span<const Inventory> sources) {
  std::set<std::string> names;
  for (const Inventory& source : sources) {
    for (const Function& function : source.functions) {
      if (function.is_public && function.parameters.empty()) names.insert(function.name);
    }
  }
  for (const std::string& name : names) {
    const std::string library = name.substr(0, name.rfind('_'));
    if (name == library + "_initialize" && names.contains(library + "_terminate")) return library;
  }
  return "";
}

bool is_entry_point(const Function& function, std::span<const Inventory> sources) {
  static const std::regex kSupport(
      R"(^(\w_)?(emx|rt[A-Z_]|mw[A-Z]|MW|argInit|main$)|^coder::|_(initialize|terminate|init|free|new|delete)$)");
  const std::string name = function.bare_name();
  if (name == generated_library_in(sources)) return true;
  if (!function.is_public || !function.template_parameters.empty() ||
      matched(function.name, kSupport))
    return false;
  return std::none_of(sources.begin(), sources.end(), [&](const Inventory& source) {
    return std::any_of(source.functions.begin(), source.functions.end(),
                       [&](const Function& caller) {
                         return caller.has({name, "("});
                       });
  });
}

Draft draft_of_generated(const Function& function, const Inventory& inventory,
                         const Inventory& example) {
  return GeneratedGuesser(function, inventory).run(shapes_in(example, function.bare_name()));
}

}  // namespace sil::init
