#include "codegen/lower/builtins.h"

#include <fmt/core.h>

#include "codegen/lower/arrays.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

void add_pragmas(Builtins& builtins) {
  for (const char* name : {"coder.gpu.kernelfun", "coder.gpu.kernel", "coder.gpu.nokernel",
                           "coder.gpu.constantMemory", "coder.inline"}) {
    builtins[name] = [](const Call& /*call*/) { return Values(); };
  }
  for (const char* name : {"coder.nullcopy", "coder.const", "coder.unroll"}) {
    builtins[name] = [](const Call& call) {
      if (call.name != "coder.unroll") call.expect(1, 1);
      return call.has(0) ? Values{call.arguments[0]} : Values();
    };
  }
}

struct Refused {
  // Each has a blank on both sides.
  const char* names;
  const char* construct;
  const char* hint;
};

constexpr std::array<Refused, 10> kRefused = {{
    {" cell cellfun iscell num2cell cell2mat mat2cell ", "cell arrays",
     "Keep the numbers in a matrix, a column or page for each."},
    {" struct table sparse char string containers.Map ", "this kind of data",
     "Use numeric arrays. A scalar struct can be an input."},
    {" int64 uint64 half ", "this class", "Use double, single or integers of up to 32 bits."},
    {" eval evalin feval str2func arrayfun ", "indirect calls", "Call the function by its name."},
    {" varargin varargout nargin nargout ", "a varying number of arguments",
     "Name every input and output, and always pass them all."},
    {" find coder.varsize ", "arrays whose size depends on their data",
     "Use a mask, or fill an array of the largest size and return a count."},
    {" disp display fprintf sprintf warning error assert fopen load save figure plot imshow ",
     "printing, files and plots", "Leave that to the caller."},
    {" tic toc ", "timing", "`sil bench` times the generated code."},
    {" rand randn randi randperm rng ", "random numbers", "Pass them in as an input."},
    {" i j ", "a bare imaginary unit", "Write 1i, or assign the variable first."},
}};

}  // namespace

void Call::expect(std::size_t fewest, std::size_t most) const {
  for (std::size_t i = most; i < arguments.size(); ++i) numeric(b, arguments[i]);
  if (arguments.size() >= fewest && arguments.size() <= most) return;
  b.refuse_construct(fmt::format("{} with {} arguments", name, arguments.size()),
                     fewest == most ? fmt::format("It takes {}.", most)
                                    : fmt::format("It takes {} to {}.", fewest, most));
}

bool Call::omits(std::size_t which) const { return !has(which) || is(array(which)->count(), 0); }

bool Call::is_text(std::size_t which) const {
  return has(which) && arguments[which]->kind == Array::Kind::text;
}

std::optional<std::size_t> Call::dimension(std::size_t which) const {
  if (!has(which)) return std::nullopt;
  const Expr whole = array(which)->is_scalar() ? whole_of(array(which)->scalar()) : nullptr;
  if (!whole || !number_of(whole)) {
    b.refuse_construct("a dimension for " + name + " that is not one constant",
                       "Write 1, 2 or 3, under an `if` where it varies.");
  }
  if (whole->number < 1) b.refuse("dimensions count from 1");
  return static_cast<std::size_t>(whole->number) - 1;
}

Exprs Call::whole_numbers(std::size_t first, std::size_t end) const {
  constexpr double kLongestRow = 16;
  const std::string what = "each size for " + name;
  Exprs numbers;
  if (end == first + 1 && !array(first)->is_scalar()) {
    const Array& row = *array(first);
    // That of size() has a third element only where that is not 1, but can always give it.
    const double length = row.is_size_row ? 3 : number_of(row.count()).value_or(HUGE_VAL);
    if (length > kLongestRow) {
      b.refuse_construct("a list of sizes whose length is not known", "Pass each size by itself.");
    }
    for (int i = 0; i < length; ++i) numbers.push_back(whole_in(b, row.at(index(i)), what));
    return numbers;
  }
  for (std::size_t i = first; i < end; ++i)
    numbers.push_back(whole_in(b, scalar_in(b, arguments[i], what), what));
  return numbers;
}

Shape Call::padded(Exprs sizes) const {
  for (; sizes.size() > 3; sizes.pop_back()) {
    if (!is(sizes.back(), 1))
      b.refuse_construct("more than three dimensions", "Fold two of them into one.");
  }
  sizes.resize(3, index(1));
  return {sizes[0], sizes[1], sizes[2]};
}

Shape Call::shape(std::size_t first, std::size_t end) const {
  Exprs sizes = whole_numbers(first, end);
  if (sizes.empty() && end > first) sizes = {index(0)};
  if (sizes.size() == 1) sizes.push_back(sizes[0]);
  for (Expr& size : sizes) size = maximum(size, index(0));
  return checked_shape(b, padded(sizes));
}

const Builtins& builtins() {
  static const Builtins kAll = [] {
    Builtins all;
    for (const auto add :
         {add_creation, add_shapes, add_elementwise, add_reductions, add_filters, add_pragmas})
      add(all);
    return all;
  }();
  return kAll;
}

Refusal refusal_of(const std::string& name, const Location& at) {
  for (const Refused& refused : kRefused) {
    if (std::string_view(refused.names).find(" " + name + " ") != std::string_view::npos)
      return outside_subset(at, fmt::format("`{}` ({})", name, refused.construct), refused.hint);
  }
  return outside_subset(at, "`" + name + "`, which is no variable and no supported function",
                        "Write it with loops, as a local function or in a file beside this one.");
}

}  // namespace sil::codegen::lower
