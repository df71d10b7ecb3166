#include "host/init/reading.h"

#include <algorithm>

#include "host/init/binding.h"
#include "host/init/extents.h"
#include "host/init/ranges.h"
#include "host/init/signature.h"
#include "host/init/symbolic/walker.h"

namespace sil::init {
namespace {

class ModelReader {
 public:
  ModelReader(const Function& function, const std::vector<Declarator>& object,
              const Inventory& inventory, const Types& types)
      : function_(function),
        inventory_(inventory),
        types_(types),
        parameters_(function.parameters) {
    parameters_.insert(parameters_.end(), object.begin(), object.end());
  }

  Model run(const KnownSite* site) && {
    for (std::size_t i = 0; i < parameters_.size(); ++i)
      model_.taken.insert(argument_name(parameters_[i], i));
    for (std::size_t i = 0; i < parameters_.size(); ++i) add_parameter(i);
    if (function_.is_kernel) model_.launch = Launch{{}, {}, {}};
    if (site != nullptr) bind_to_site(model_, *site);
    // A pointer that the function does not test was only a placeholder.
    for (ModelArray& array : model_.arrays) array.is_null = array.is_null && is_tested(array.name);
    set_flags();
    const Retrace retrace = [&] { return walk(); };
    if (function_.is_kernel)
      complete_launch(model_, types_.value_of(function_.launch_bound).value_or(0), retrace);
    pin_launch_sizes(model_, walk());
    const Trace trace = settle_arrays(model_, retrace);
    for (const Polynomial& condition :
         conjuncts_of(trace.sites.size() == 1 ? trace.sites[0].conditions : trace.requirements)) {
      if (is_about_sizes(condition) && std::ranges::count(model_.conditions, condition) == 0)
        model_.conditions.push_back(condition);
    }
    std::erase_if(model_.conditions, [&](const Polynomial& each) { return !is_about_sizes(each); });
    choose_ranges(model_, trace);
    return std::move(model_);
  }

 private:
  [[nodiscard]] bool is_tested(const std::string& pointer) const {
    const cxx::Tokens& body = function_.body;
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      if (body[at] == pointer && (body[at + 1].is({"?", "==", "!=", "&&"}) || body[at - 1] == "!" ||
                                  body.has(at - 2, {"if", "(", pointer, ")"})))
        return true;
    }
    return !function_.has({pointer});
  }

  bool is_about_sizes(const Polynomial& condition) {
    const Factor test = condition.atom();
    // Every range starts at 1.
    const bool is_plain = test && test->kind == Atom::Kind::comparison && test->name != "==" &&
                          test->operands[1] == 0;
    return test && test->kind == Atom::Kind::comparison && !is_plain &&
           model_.can_spell(condition) &&
           std::ranges::includes(model_.sizes(), condition.symbols());
  }

  void add_parameter(std::size_t index) {
    const Declarator parameter = types_.resolved(parameters_[index]);
    const std::string name = argument_name(parameters_[index], index);
    if (is_stream(parameter) || types_.enumerators_of(parameters_[index]) != nullptr) return;
    add(parameter, name, {index, ""});
    if (parameter.pointers > 0 || !parameter.extents.empty()) return;
    for (const Declarator& field : types_.fields_of(parameter.type)) {
      if (field.extents.empty())
        add(field, field.pointers > 0 ? name + "." + field.name : field.name, {index, field.name});
    }
  }

  void add(const Declarator& declared, const std::string& name, const Position& position) {
    const std::optional<ElementType> element = element_type_of(declared.type);
    if (declared.pointers > 0 || !declared.extents.empty()) {
      const ValueType type = Walker(inventory_, Walker::Goal::accesses).type_of({declared.type});
      model_.arrays.push_back({name, position, type.bytes, declared.is_const});
      array_types_.push_back(declared);
      model_.fixes_enums |= declared.type == "void";
    } else if (element && !is_floating(element->scalar) && element->lanes == 1) {
      model_.add_integer(name, position);
      model_.integers.back().is_unused =
          element->bytes() >= 4 && !function_.has({name}) &&
          (position.field.empty() || function_.has({parameters_[*position.parameter].name, "."}));
      if (element->bytes() < 4)
        model_.integers.back().largest = element->scalar == Scalar::boolean ? 1 : 100;
    } else if (element && !is_floating(element->scalar) && position.field.empty()) {
      for (std::size_t lane = 0; lane < std::min<std::size_t>(element->lanes, 4); ++lane) {
        const std::string field(1, "xyzw"[lane]);
        model_.add_integer(std::string(name).append("_").append(field),
                           {position.parameter, field});
      }
    }
  }

  void set_flags() {
    for (const ModelInteger& integer : model_.integers) {
      if (integer.is_free() && integer.largest == 1) model_.define(integer.name, 1);
    }
  }

  Trace walk() {
    Walker walker(inventory_, Walker::Goal::accesses);
    std::vector<Value> arguments(parameters_.size());
    const auto at = [&](const Position& position) -> Value& {
      Value& whole = arguments[*position.parameter];
      return position.field.empty() ? whole : whole.fields[position.field];
    };
    for (std::size_t i = 0; i < model_.arrays.size(); ++i) {
      const ModelArray& array = model_.arrays[i];
      at(array.position) = walker.new_array(array.name, walker.type_of(array_types_[i]));
      if (array.is_null) at(array.position) = null_value();
    }
    for (const ModelInteger& integer : model_.integers) {
      if (!integer.position.parameter) continue;
      at(integer.position) = integer_value(integer.value);
      if (*integer.position.parameter < function_.parameters.size()) continue;
      // A constructor is taken to keep its arguments in fields of much the same names.
      for (const std::string& field :
           {integer.name, integer.name + "_", "_" + integer.name, "m_" + integer.name})
        walker.define(field, integer.value);
    }
    for (std::size_t i = 0; i < parameters_.size() && model_.fixes_enums; ++i) {
      const std::vector<std::string>* names = types_.enumerators_of(parameters_[i]);
      if (const auto first =
              names != nullptr ? types_.value_of(plain_name_of(names->front())) : std::nullopt)
        arguments[i] = integer_value(*first);
    }
    std::vector<Value> template_arguments;
    for (const std::string& text : types_.template_arguments()) {
      const std::optional<std::int64_t> number = types_.value_of(text.substr(text.rfind(':') + 1));
      template_arguments.push_back(number ? integer_value(*number)
                                          : Value{.type = walker.type_of({text}), .is_type = true});
    }
    return std::move(walker).walk(function_, template_arguments, arguments, model_.launch);
  }

  const Function& function_;
  const Inventory& inventory_;
  const Types& types_;
  std::vector<Declarator> parameters_;
  // One for each of the model's arrays.
  std::vector<Declarator> array_types_;
  Model model_;
};

}  // namespace

Model model_of(const Function& function, const std::vector<Declarator>& object,
               const Inventory& inventory, const Types& types, const KnownSite* site) {
  try {
    return ModelReader(function, object, inventory, types).run(site);
  } catch (const Walker::Exhausted&) {
    throw Undraftable("its types lead too far to follow");
  }
}

}  // namespace sil::init
