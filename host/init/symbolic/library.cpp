// What the walker knows of CUDA's and C++'s own variables and functions.
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "host/init/symbolic/walker.h"

namespace sil::init {
namespace {

bool is_among(const std::string& name, cxx::Texts names) { return cxx::Token{name}.is(names); }

bool mentions(const std::string& name, const char* part) {
  return boost::to_lower_copy(name).find(part) != std::string::npos;
}

Value triple_value(const std::string& name, const Triple& triple) {
  Value value{.type = {.name = "dim3"}, .name = name};
  for (std::size_t axis = 0; axis < 3; ++axis)
    value.fields[std::string(1, "xyz"[axis])] = integer_value(triple[axis]);
  return value;
}

// Of cooperative groups. Its fields are what its methods give.
Value group_value(const Polynomial& rank, const Polynomial& size) {
  Value group;
  group.fields["thread_rank"] = integer_value(rank);
  group.fields["size"] = group.fields["num_threads"] = integer_value(size);
  return group;
}

Polynomial flat_index(const Triple& index, const Triple& sizes) {
  return index[0] + sizes[0] * (index[1] + sizes[1] * index[2]);
}

}  // namespace

std::optional<Value> Walker::built_in_variable(const std::string& name) {
  if (name == "true" || name == "false") return integer_value(name == "true" ? 1 : 0);
  if (name == "nullptr" || name == "NULL") return null_value();
  if (name == "warpSize") return integer_value(32);
  if (!device_) return std::nullopt;
  if (name == "threadIdx") return triple_value(name, device_->thread);
  if (name == "blockIdx") return triple_value(name, device_->block);
  if (name == "blockDim") return triple_value(name, device_->launch.block);
  if (name == "gridDim") return triple_value(name, device_->launch.grid);
  return std::nullopt;
}

std::optional<Value> Walker::arithmetic_call(const std::string& name,
                                             const std::vector<Value>& values) {
  if (values.empty() || values[0].type.pointers > 0) return std::nullopt;
  const Value& a = values[0];
  if (is_among(name, {"ceil", "ceilf"})) return integer_value(ceiling(a.number, a.divisor));
  if (is_among(name, {"floor", "floorf"})) return integer_value(quotient(a.number, a.divisor));
  if (values.size() < 2) return std::nullopt;
  const Value& b = values[1];
  if (name.starts_with("__shfl")) return name.ends_with("_sync") ? b : a;
  if (is_among(name, {"__mul24", "__umul24"})) return applied(a, "*", b);
  if (a.type.kind == ValueType::Kind::real && a.divisor != 1) return std::nullopt;
  const auto definite = [&](const Value& value) {
    return value.number.is_known() || goal_ == Goal::sites ? value.number : new_variable();
  };
  if (is_among(name, {"min", "MIN", "umin", "fmin", "fminf"}))
    return Value{minimum(definite(a), definite(b)), a.type};
  if (is_among(name, {"max", "MAX", "umax", "fmax", "fmaxf"}))
    return Value{maximum(definite(a), definite(b)), a.type};
  // A helper from a header that is missing.
  if (mentions(name, "div") && (mentions(name, "up") || mentions(name, "ceil") || name == "cdiv"))
    return integer_value(ceiling(a.number, b.number));
  return std::nullopt;
}

std::optional<Value> Walker::memory_call(const std::string& name,
                                         const std::vector<Value>& values) {
  if (values.empty()) return std::nullopt;
  const auto number = [&](std::size_t at) {
    return at < values.size() ? values[at].number : Polynomial();
  };
  const Value& first = values[0];
  if (mentions(name, "alloc")) {
    if (!first.target)
      return new_array("", {.name = "void", .bytes = 1},
                       number(0) * (name == "calloc" ? number(1) : 1));
    const bool has_pitch = mentions(name, "pitch") && values.size() == 4;
    if (has_pitch) store({{}, values[1].target}, values[2]);
    store({{}, first.target}, new_array("", {}, has_pitch ? number(2) * number(3) : number(1)));
  } else if (name.starts_with("cudaMemcpy2D") && values.size() > 5) {
    record(Access::Kind::write, first, number(1) * number(5));
    record(Access::Kind::read, values[2], number(3) * number(5));
  } else if ((mentions(name, "memcpy") || mentions(name, "memset")) && values.size() > 2) {
    // A copy within the device, and cudaMemset, say nothing of the host.
    const bool is_cuda = name.starts_with("cuda");
    const std::string direction = values.size() > 3 ? values[3].name : "";
    for (const bool is_source : {true, false}) {
      const Value& pointer = values[is_source ? 1 : 0];
      record(is_source ? Access::Kind::read : Access::Kind::write, pointer, number(2));
      if (!pointer.array || !is_cuda || trace_.arrays[*pointer.array].accesses.empty()) continue;
      trace_.arrays[*pointer.array].accesses.back().is_on_host =
          mentions(name, "memcpy") && !mentions(direction, is_source ? "deviceto" : "todevice");
    }
  } else if (name.starts_with("atomic")) {
    record(Access::Kind::accumulate, first, first.type.stride());
    return Value{.type = {first.type.name, first.type.kind, first.type.bytes}};
  } else if (name.starts_with("__ld")) {
    return load(element_of(first, integer_value(0)));
  } else if (name.starts_with("__st")) {
    record(Access::Kind::write, first, first.type.stride());
  } else if (name.ends_with("_matrix_sync") && values.size() > 2) {
    // Fragments are taken to be 16 by 16.
    const bool loads = name.starts_with("load");
    const Value row = integer_value(new_variable(15) * number(2));
    const Value pointer = applied(values[loads ? 1 : 0], "+", row);
    record(loads ? Access::Kind::read : Access::Kind::write, pointer, pointer.type.stride() * 16);
  } else if (!mentions(name, "free") && !mentions(name, "print")) {
    return std::nullopt;
  }
  return Value();
}

std::optional<Value> Walker::group_call(const Value& callee, const std::vector<Value>& values) {
  if (!device_) return std::nullopt;
  const auto& [grid, block, shared] = device_->launch;
  const Polynomial rank = flat_index(device_->thread, block);
  const Polynomial size = block[0] * block[1] * block[2];
  if (callee.name == "this_thread_block") {
    Value group = group_value(rank, size);
    group.fields["group_index"] = triple_value("blockIdx", device_->block);
    group.fields["thread_index"] = triple_value("threadIdx", device_->thread);
    group.fields["group_dim"] = triple_value("", block);
    return group;
  }
  if (callee.name == "this_grid") {
    return group_value(flat_index(device_->block, grid) * size + rank,
                       grid[0] * grid[1] * grid[2] * size);
  }
  if (callee.name != "tiled_partition" || values.empty()) return std::nullopt;
  const Polynomial width =
      (callee.template_arguments.empty() ? values.back() : callee.template_arguments[0]).number;
  Value tile = group_value(modulo(rank, width), width);
  tile.fields["meta_group_rank"] = integer_value(quotient(rank, width));
  tile.fields["meta_group_size"] = integer_value(quotient(size, width));
  return tile;
}

// The products of matrices, which are column-major.
bool Walker::blas_call(const std::string& name, const std::vector<Value>& values) {
  // cublasGemmEx has a type after each matrix.
  const std::size_t typed = name == "cublasGemmEx" && values.size() == 19 ? 1 : 0;
  const bool is_plain = name.starts_with("cublas") && mentions(name, "gemm") && values.size() == 14;
  if (!is_plain && typed == 0) return false;
  const Polynomial& m = values[3].number;
  const Polynomial& n = values[4].number;
  const Polynomial& k = values[5].number;
  const auto note = [&](Access::Kind kind, std::size_t at, const Polynomial& columns) {
    const Value start = applied(
        values[at], "+", integer_value(new_variable(columns - 1) * values[at + 1 + typed].number));
    record(kind, start, values[at + 1 + typed].number * start.type.stride());
    if (start.array && !trace_.arrays[*start.array].accesses.empty())
      trace_.arrays[*start.array].accesses.back().is_on_host = false;
  };
  note(Access::Kind::read, 7, values[1].name == "CUBLAS_OP_N" ? k : m);
  note(Access::Kind::read, 9 + typed, values[2].name == "CUBLAS_OP_N" ? n : k);
  note(Access::Kind::read, 12 + 2 * typed, n);
  note(Access::Kind::write, 12 + 2 * typed, n);
  return true;
}

// Inline PTX that is given a pointer is taken to load, store or copy there.
void Walker::run_assembly(cxx::Span operands) {
  const std::string text = code().spelling(operands);
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  for (std::size_t at = operands.first; at < operands.end; at = code().after(at)) {
    if (code()[at] != "(" || code()[at - 1].kind != cxx::Token::Kind::literal) continue;
    const Operand operand = operand_in(code().inside(at));
    if (code()[at - 1].text.starts_with("\"=")) {
      store(operand, {});
      continue;
    }
    const Value pointer = load(operand);
    record(has("st.") ? Access::Kind::write : Access::Kind::read, pointer,
           has("cp.async") ? 16 : pointer.type.stride());
  }
}

Value Walker::foreign_call(const Value& callee, const std::vector<Value>& values) {
  const std::string& name = callee.name;
  if (std::optional<Value> result = arithmetic_call(name, values)) return *result;
  if (std::optional<Value> result = memory_call(name, values)) return *result;
  if (std::optional<Value> result = group_call(callee, values)) return *result;
  if (blas_call(name, values)) return {};
  if (name.starts_with("make_") && is_type_name(name.substr(5)))
    return constructed(type_of({.type = name.substr(5)}), values);
  if (mentions(name, "assert") && values.size() == 1) {
    if (conditions_.size() == trace_.requirements.size())
      trace_.requirements.push_back(values[0].number);
    assume(values[0], true);
    return {};
  }
  for (const Value& value : values) {
    if (value.array) trace_.arrays[*value.array].escapes = true;
    // What it stores is not known. A default that the host has is as good as any.
    const Value* old = value.target ? find(*value.target) : nullptr;
    if (old != nullptr && (goal_ == Goal::accesses || old->number.constant()))
      store({{}, value.target}, {});
  }
  return {};
}

Value Walker::method_call(const Operand& object, const std::string& name, std::size_t open) {
  const std::vector<Value> values = values_in(code().inside(open));
  Value self = load(object);
  if (const auto field = self.fields.find(name); field != self.fields.end()) return field->second;
  if (std::optional<Value> result = member_call(self, name, values)) return *result;
  if (!self.array) return foreign_call({}, values);
  Polynomial& allocated = trace_.arrays[*self.array].allocated;
  if (name == "size") return integer_value(exact_quotient(allocated, self.type.bytes));
  if (name == "resize" && !values.empty()) allocated = values[0].number * self.type.bytes;
  return is_among(name, {"data", "get", "begin"}) ? self : Value();
}

}  // namespace sil::init
