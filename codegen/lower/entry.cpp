#include "codegen/lower/entry.h"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/lower/arrays.h"
#include "codegen/lower/frame.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

bool is_number(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

bool is_name(const std::string& text) {
  return std::all_of(text.begin(), text.end(),
                     [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

void add_shapes(Builder& b, Entry& entry) {
  std::map<std::string, Symbol> named;
  const auto size_for = [&](const Argument& argument, std::size_t d) {
    const std::string text = d < argument.sizes.size() ? argument.sizes[d] : "1";
    if (is_number(text)) return index(std::min(std::stod(text.substr(0, 20)), 2 * kMostElements));
    Symbol& size = named[text];
    if (!size) {
      const std::string name =
          is_name(text) ? text : argument.name + std::array{"_rows", "_columns", "_pages"}[d];
      entry.sizes.push_back(size = b.symbol({.name = name, .type = kIndex, .is_size = true}));
    }
    return refer(size);
  };
  for (const bool inputs : {true, false}) {
    for (Entry::Parameter& parameter : entry.parameters) {
      const Argument& argument = parameter.argument;
      if (argument.is_input != inputs) continue;
      for (std::size_t d = 3; d < argument.sizes.size(); ++d) {
        if (argument.sizes[d] != "1")
          b.refuse_construct("more than three dimensions, in " + argument.name,
                             "Fold two of them into one.");
      }
      parameter.shape = {size_for(argument, 0), size_for(argument, 1), size_for(argument, 2)};
    }
    if (inputs) entry.input_sizes = entry.sizes.size();
  }
}

// `whole`, which may be null, with the field that `path` names after its first dot.
Value with_field(const Value& whole, const std::string& path, const Value& value) {
  const std::size_t dot = path.find('.');
  if (dot == std::string::npos) return value;
  const std::string rest = path.substr(dot + 1);
  Array record = whole ? *whole : Array{.kind = Array::Kind::record};
  Value& field = record.fields[rest.substr(0, rest.find('.'))];
  field = with_field(field, rest, value);
  return share(std::move(record));
}

Values inputs_of(Builder& b, Entry& entry) {
  Values inputs;
  std::string last;
  for (Entry::Parameter& parameter : entry.parameters) {
    const Argument& argument = parameter.argument;
    if (!argument.is_input) continue;
    parameter.symbol =
        b.symbol({.kind = argument.is_value ? SymbolData::Kind::fixed : SymbolData::Kind::array,
                  .name = argument.name,
                  .type = argument.type,
                  .is_constant = true});
    const Exprs& shape = parameter.shape;
    b.assume(call("is_shape", kLogical, shape));
    const Value value = argument.is_value
                            ? scalar(b, refer(parameter.symbol))
                            : stored(b, parameter.symbol, {shape[0], shape[1], shape[2]});
    const std::string root = argument.name.substr(0, argument.name.find('.'));
    if (root != last) inputs.emplace_back();
    inputs.back() = with_field(inputs.back(), argument.name, value);
    last = root;
  }
  return inputs;
}

class Outputs {
 public:
  explicit Outputs(Builder& b) : b_(b) {}

  void add(const Argument& argument, const std::string& name, const Workspace& left,
           std::size_t number) {
    const Variable* variable = left.find(name);
    if (variable == nullptr) b_.refuse("the output " + name + " is never assigned");
    (void)left.read(b_, name);
    const Values& all = variable->alternatives;
    const auto suits = [&](const Value& value) {
      return plain(b_, value)->type.of == argument.type.of;
    };
    const auto is_complex = [](const Value& value) { return value->type.is_complex; };
    if (std::none_of(all.begin(), all.end(), suits) ||
        (!argument.type.is_complex && std::any_of(all.begin(), all.end(), is_complex))) {
      b_.refuse(
          fmt::format("the output {} is {}, but {} is declared as {}", name,
                      matlab_name(all.back()->type), argument.name, matlab_name(argument.type)),
          "Change the declaration, or convert the output.");
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Value& value = all[i];
      b_.branch(all.size() > 1 ? equal(variable->tag, index(i)) : truth(true), [&] {
        const Symbol output = b_.symbol(
            {.kind = SymbolData::Kind::array, .name = argument.name, .type = argument.type});
        const Exprs operands = {index(number), value->shape[0], value->shape[1], value->shape[2]};
        if (all.size() == 1 && value->storage && value->type == argument.type)
          claims_[output] = value->storage;
        b_.add({Statement::Kind::output, output, operands});
        write_all(b_, output, value);
      });
    }
  }

  // Where the code fills an array of its own that ends as an output, it fills the output instead.
  void claim(Block& body) const {
    Symbols moved;
    for (const Statement& top : body) {
      for_each_statement(top, [&](const Statement& each) {
        if (each.kind == Statement::Kind::move)
          moved.insert({each.target, each.operands[0]->symbol});
      });
    }
    for (const auto& [output, storage] : claims_) {
      const auto find = [&](Statement::Kind kind, const Symbol& target) {
        return std::find_if(body.begin(), body.end(), [&](const Statement& each) {
          return each.kind == kind && each.target == target;
        });
      };
      const auto allocation = find(Statement::Kind::allocate, storage);
      if (allocation == body.end() || moved.contains(storage)) continue;
      Exprs operands = find(Statement::Kind::output, output)->operands;
      const unsigned mark = storage->id;
      for (Expr& size : operands)
        size = hoisted(size, [&](const Symbol& each) { return each->id >= mark; });
      if (std::count(operands.begin(), operands.end(), nullptr) > 0) continue;
      allocation->kind = Statement::Kind::output;
      allocation->operands = operands;
      const Symbol& copy = output;
      std::erase_if(body, [&](const Statement& each) {
        return each.target == copy || written_in(each).contains(copy);
      });
    }
  }

 private:
  Builder& b_;
  // The array that each output is a copy of.
  std::map<Symbol, Symbol, ById> claims_;
};

}  // namespace

Entry lower_entry(Builder& b, Program& program, const std::vector<Argument>& arguments) {
  const Program::Definition& definition = program.entry();
  const syntax::Function& function = definition.function;
  Entry entry{.name = function.name, .at = b.at = function.at};
  for (const Argument& argument : arguments) entry.parameters.push_back({argument});
  add_shapes(b, entry);
  const Values inputs = inputs_of(b, entry);
  const auto wanted = static_cast<std::size_t>(
      std::count_if(arguments.begin(), arguments.end(),
                    [](const Argument& argument) { return argument.is_output; }));
  if (inputs.size() != function.inputs.size() || wanted > function.outputs.size()) {
    b.refuse(fmt::format("{} has {} inputs and {} outputs, but `args` gives {} and {}",
                         function.name, function.inputs.size(), function.outputs.size(),
                         inputs.size(), wanted));
  }

  Lowering shared{b, program};
  const Workspace left = Frame::call(shared, definition, inputs, {});
  Outputs outputs(b);
  std::size_t number = 0;
  for (const Argument& argument : arguments) {
    if (!argument.is_output) continue;
    const std::string& name = function.outputs[number];
    // What is still to be computed is put down to the line that last assigned it.
    b.at = function.at;
    syntax::for_each_statement(function.body, [&](const syntax::Statement& statement) {
      if (syntax::assigned_by(statement).contains(name)) b.at = statement.at;
    });
    outputs.add(argument, name, left, number++);
  }
  entry.body = b.finish();
  outputs.claim(entry.body);
  entry.headers = shared.headers;
  return entry;
}

}  // namespace sil::codegen::lower
