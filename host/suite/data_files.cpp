#include <fmt/core.h>

#include <algorithm>

#include "host/suite/records.h"
#include "host/suite/sections.h"
#include "host/suite/values.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {

// The file's lengths along `rank` axes. Axes of length 1 are dropped or added, from the back, as a
// matrix needs to be a vector.
std::optional<Shape> with_rank(Shape shape, std::size_t rank) {
  for (std::size_t axis = shape.size(); axis-- > 0 && shape.size() > rank;) {
    if (shape[axis] == 1) shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  }
  if (shape.size() > rank) return std::nullopt;
  shape.resize(rank, 1);
  return shape;
}

class Measurer {
 public:
  Measurer(const Keys& keys, const Dimensions& dimensions, data::Files& files, Test& test)
      : keys_(keys), dimensions_(dimensions), files_(files), test_(test) {}

  void measure(const char* key, bool (*role)(Role), const char* what) {
    for (const Node* node : keys_.by_name(key, names_of(test_, role), what)) {
      for_each_argument(test_, *declared_named(test_, node->key), *node,
                        [&](Argument& argument, const Node& part, const std::string& rest) {
                          measure(argument, part, rest, role == is_output);
                        });
    }
  }

 private:
  [[nodiscard]] bool is_unknown(std::string_view name) const {
    return is_identifier(name) &&
           std::none_of(test_.parameters.begin(), test_.parameters.end(),
                        [&](const Parameter& known) { return known.name == name; });
  }

  void measure(const Argument& argument, const Node& node, const std::string& rest,
               bool is_expected) {
    std::vector<std::string> axes = dimensions_[argument.declared];
    const Node* steps = keys_.find("steps");
    if (steps != nullptr && (is_expected || argument.role == Role::in)) {
      axes.insert(axes.begin(), expression_text_in(*steps));
    }
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const std::string name(trimmed(axes[axis]));
      if (!is_unknown(name) || node.items().empty()) continue;
      Parameter parameter{.name = name,
                          .kind = is_expected ? Parameter::Kind::list : Parameter::Kind::measured,
                          .argument = static_cast<std::size_t>(&argument - test_.arguments.data()),
                          .line = node.line};
      for (const Node& item : node.items()) {
        const std::optional<Source> source =
            file_source_in(item, test_, argument, rest, is_expected, files_);
        if (!source) return;
        const Shape& stored = source->stored->array.shape;
        const std::optional<Shape> shape =
            with_rank(stored, axes.size() + argument.dimensions.size());
        if (!shape) {
          item.fail(fmt::format("{} is {}, which has more axes than {}", in_quotes(item.text),
                                shape_text(stored), in_quotes(argument.declaration)));
        }
        const auto length = static_cast<std::int64_t>((*shape)[axis]);
        parameter.values.push_back({length, {length}, std::to_string(length), item.line});
      }
      test_.parameters.push_back(std::move(parameter));
    }
  }

  const Keys& keys_;
  const Dimensions& dimensions_;
  data::Files& files_;
  Test& test_;
};

}  // namespace

std::optional<Source> file_source_in(const Node& node, const Test& test, const Argument& argument,
                                     const std::string& rest, bool is_expected,
                                     data::Files& files) {
  if (node.kind != Node::Kind::string) return std::nullopt;
  const std::string_view text = trimmed(node.text);
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string_view file = trimmed(text.substr(0, colon));
  data::Place place;
  if (!node.array) {
    if (!data::is_data_file(file)) return std::nullopt;
    if (!is_file(test.folder / file)) fail_missing(node, "file", file);
    place = {resolved(test.folder, file),
             std::string(trimmed(text.substr(std::min(colon + 1, text.size())))), rest};
  }
  ElementType type = argument.type;
  if (is_expected && is_floating(type.scalar)) type.scalar = Scalar::f64;
  try {
    return Source{.kind = Source::Kind::file,
                  .stored = node.array
                                ? data::Files::elements_of(*node.array, type, argument.is_complex())
                                : files.read(place, type, argument.is_complex()),
                  .file = place.file,
                  .text = std::string(text),
                  .line = node.line};
  } catch (const data::Unusable& unusable) {
    node.fail(fmt::format("{} for {} {}", in_quotes(text), argument.name, unusable.what()));
  }
}

void measure_files(const Keys& keys, const Dimensions& dimensions, data::Files& files, Test& test) {
  Measurer measurer(keys, dimensions, files, test);
  measurer.measure("inputs", is_input, "an in or inout array");
  measurer.measure("expected", is_output, "an output");
}

}  // namespace sil::suite
