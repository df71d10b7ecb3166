// coder.ceval, which calls hand-written code.
#include <algorithm>
#include <span>

#include "codegen/lower/arrays.h"
#include "codegen/lower/frame.h"
#include "codegen/lower/indexing.h"
#include "codegen/lower/routines.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;
using Kind = syntax::Expression::Kind;

namespace {

bool has_only(const std::string& text, std::string_view signs) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [&](unsigned char c) {
    return std::isalnum(c) != 0 || signs.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

// coder.rref(x), coder.wref(x) or coder.ref(x).
struct Reference {
  const syntax::Expression* variable = nullptr;
  bool is_written = false;
  bool is_for_gpu = false;
};

std::optional<Reference> reference_in(const Builder& b, const syntax::Expression& argument) {
  const std::string& name = argument.text;
  if (name != "coder.rref" && name != "coder.wref" && name != "coder.ref") return std::nullopt;
  const auto& parts = argument.parts;
  const bool is_for_gpu =
      parts.size() == 2 && parts[1].kind == Kind::text && parts[1].text == "gpu";
  if ((parts.size() != 1 && !is_for_gpu) ||
      (parts[0].kind != Kind::name && parts[0].kind != Kind::apply))
    b.refuse(name + " takes a variable or one of its elements, and perhaps 'gpu'");
  return Reference{parts.data(), name != "coder.rref", is_for_gpu};
}

Expr offset_of_element(Builder& b, const Shape& shape, const Values& subscripts) {
  Expr offset = index(0);
  Expr stride = index(1);
  for (std::size_t d = 0; d < subscripts.size(); ++d) {
    const std::string what = "a subscript of what C is given";
    const Expr place = subtract(whole_in(b, scalar_in(b, subscripts[d], what), what), index(1));
    const Expr extent = extent_of(shape, d, subscripts.size());
    b.check(both(at_most(index(0), place), less(place, extent)), what + " is out of range");
    offset = add(offset, multiply(place, stride));
    stride = multiply(stride, extent);
  }
  return offset;
}

}  // namespace

void Frame::include_header(const Expression& call) {
  if (call.parts.size() != 1 || call.parts[0].kind != Kind::text ||
      !has_only(call.parts[0].text, "_-./<>"))
    b_.refuse("coder.cinclude takes the name of a header");
  shared_.headers.insert(call.parts[0].text);
}

void Frame::call_c(const syntax::Statement& statement) {
  std::span<const Expression> arguments = statement.value.parts;
  Statement made{
      .kind = Statement::Kind::routine, .side = Statement::Side::host, .at = statement.at};
  for (; !arguments.empty() && made.text.empty(); arguments = arguments.subspan(1)) {
    const std::string& text = arguments[0].text;
    if (arguments[0].kind != Kind::text) break;
    if (text == "-gpudevicefcn") {
      made.side = Statement::Side::device;
    } else if (!has_only(text, "_:")) {
      b_.refuse_construct("'" + text + "' in coder.ceval",
                          "It takes '-gpudevicefcn' and a function's name.");
    } else {
      made.text = "::" + text;
    }
  }
  if (made.text.empty()) b_.refuse("coder.ceval needs the function's name, in quotes");

  std::map<std::string, Value> written;
  std::map<std::string, Symbol> storages;
  Values values;
  for (const Expression& argument : arguments) {
    const auto reference = reference_in(b_, argument);
    if (reference && workspace_.find(reference->variable->root()) == nullptr)
      b_.refuse(reference->variable->root() + " must be assigned before C is given it");
    values.push_back(
        plain(b_, reference ? variable(*reference->variable) : evaluate(argument, nullptr)));
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Value& value = values[i];
    const auto reference = reference_in(b_, arguments[i]);
    if (!reference && value->is_scalar()) {
      made.operands.push_back(value->scalar());
      continue;
    }
    const Reference given = reference.value_or(Reference());
    const std::string name = reference ? given.variable->text : "argument";
    if (given.is_written && name != given.variable->root())
      b_.refuse("C can't write the field " + name);
    if (given.is_written && !storages.contains(name)) {
      storages[name] = workspace_.make_writable(b_, name, value->type);
      written[name] = value;
    }
    const Symbol storage =
        given.is_written ? storages[name] : storage_of(b_, value, value->type, name);
    const Expr offset = reference ? offset_of_element(b_, value->shape,
                                                      subscripts_of(*given.variable, value->shape))
                                  : index(0);
    const bool is_on_device = given.is_for_gpu || made.side == Statement::Side::device;
    made.operands.push_back(
        pointer(given.is_written ? (is_on_device ? Pointer::kWritten : Pointer::kWrittenOnHost)
                                 : (is_on_device ? Pointer::kRead : Pointer::kReadOnHost),
                storage, value->count(), offset));
  }

  const auto& targets = statement.targets;
  if (!targets.empty()) {
    const Variable* earlier =
        targets[0].kind == Kind::name ? workspace_.find(targets[0].text) : nullptr;
    if (targets.size() > 1 || earlier == nullptr ||
        !plain(b_, earlier->alternatives[0])->is_scalar()) {
      b_.refuse("the result of coder.ceval needs a class",
                "Assign a scalar of that class to its variable first: y = single(0).");
    }
    made.target = b_.variable(targets[0].text, constant(0, earlier->alternatives[0]->type));
  }
  const Symbol result = made.target;
  b_.add(std::move(made));
  for (const auto& [name, value] : written)
    workspace_.variables[name] = {.alternatives = {stored(b_, storages[name], value->shape)},
                                  .owns = true};
  if (result) workspace_.bind(b_, targets[0].text, scalar(b_, refer(result)), 2);
}

}  // namespace sil::codegen::lower
