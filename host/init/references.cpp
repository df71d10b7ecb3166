#include "host/init/references.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "host/init/sites.h"
#include "host/init/types.h"

namespace sil::init {
namespace {

using NameWords = std::vector<std::string>;

constexpr const char* kNoArgument = "no argument";

// "matMulCPU_v2" has mat, mul, cpu and v. Digits only part words.
NameWords words_in(const std::string& name, bool keeps_digits = false) {
  NameWords words(1);
  const auto is_upper = [&](std::size_t at) { return name[at] >= 'A' && name[at] <= 'Z'; };
  const auto is_lower = [&](std::size_t at) { return name[at] >= 'a' && name[at] <= 'z'; };
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool is_kept = is_upper(at) || is_lower(at) || (keeps_digits && name[at] != '_');
    if (!is_kept || (at > 0 && is_upper(at) && (is_lower(at - 1) || is_lower(at + 1))))
      words.emplace_back();
    if (is_kept)
      words.back() += static_cast<char>(std::tolower(static_cast<unsigned char>(name[at])));
  }
  std::erase(words, "");
  return words;
}

bool marks_reference(const std::string& word) {
  return cxx::Token{word}.is(
      {"cpu", "gold", "golden", "ref", "reference", "host", "serial", "sequential", "seq"});
}

// What a function's name says that it computes, as one word.
std::string topic_of(const std::string& name) {
  std::string topic;
  for (const std::string& word : words_in(name)) {
    if (!marks_reference(word) &&
        !cxx::Token{word}.is({"kernel", "gpu", "cuda", "cu", "device", "on", "compute", "run",
                              "launch", "naive", "v"}))
      topic += word;
  }
  return topic;
}

// d_in and h_in have the same.
std::string stem_of(const std::string& name) {
  NameWords words = words_in(name, true);
  for (auto word = words.begin(); word != words.end();) {
    const bool is_place =
        cxx::Token{*word}.is({"d", "h", "g", "dev", "device", "gpu"}) || marks_reference(*word);
    word = is_place && words.size() > 1 ? words.erase(word) : word + 1;
  }
  return fmt::format("{}", fmt::join(words, ""));
}

// Pairs the parameters of a CPU function with the names of a draft.
class Pairing {
 public:
  Pairing(const Function& candidate, const Inventory& inventory, const Draft& draft) {
    const Types types(inventory, candidate);
    for (const Declarator& written : candidate.parameters) {
      parameters_.push_back(types.resolved(written));
      is_generic_.push_back(
          std::ranges::count(candidate.template_parameters, written.type, &Declarator::name) > 0);
    }
    result_ = types.resolved(candidate.result);
    for (const auto* list : {&draft.arguments, &draft.symbols}) {
      std::ranges::copy_if(*list, std::back_inserter(free_), [](const DraftArgument& each) {
        return each.role != suite::Role::stream && !each.is_null;
      });
    }
    arguments_ = free_.size();
    for (const DraftKey& size : draft.sizes)
      free_.push_back({.type = "int", .name = size.name, .value = kNoArgument});
  }

  // Nothing unless they fit. `must_take_all` refuses a function that takes only some arguments.
  std::optional<NameWords> run(bool must_take_all) && {
    if (must_take_all && parameters_.size() < arguments_) return std::nullopt;
    names_.resize(parameters_.size());
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      take(i, [&](const DraftArgument& each) {
        return stem_of(each.name) == stem_of(parameters_[i].name);
      });
    }
    // A size that the function does not take is matched only by its name.
    std::erase_if(free_, [](const DraftArgument& each) { return each.value == kNoArgument; });
    // The others go in order, but only if that leaves no choice of which to leave out.
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      if (!names_[i].empty()) continue;
      const auto offered =
          std::ranges::count_if(free_, [&](const auto& each) { return fits(i, each); });
      std::ptrdiff_t wanted = 0;
      for (std::size_t other = i; other < parameters_.size(); ++other) {
        const bool is_rival = std::ranges::any_of(
            free_, [&](const auto& each) { return fits(i, each) && fits(other, each); });
        wanted += names_[other].empty() && is_rival ? 1 : 0;
      }
      if (offered == 0 || wanted < offered) return std::nullopt;
      const bool is_output = seems_output(parameters_[i]);
      take(i, [&](const DraftArgument& each) { return suite::is_output(each.role) == is_output; });
      take(i, [](const DraftArgument& /*each*/) { return true; });
    }
    const bool returns_number = result_.pointers == 0 && element_type_of(result_.type);
    const auto lacking = std::ranges::count_if(free_, [&](const DraftArgument& each) {
      const bool is_returned =
          returns_number && suite::is_output(each.role) && each.dimensions == NameWords{"1"};
      return suite::is_array(each.role) && !is_returned;
    });
    return lacking == 0 ? std::optional(names_) : std::nullopt;
  }

  // The parameters that the candidate assigns to the elements of.
  void find_outputs(const Function& candidate) {
    const cxx::Tokens& body = candidate.body;
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      std::size_t end = at + 1;
      while (body[end].is({"[", "."})) end = body[end] == "[" ? body.after(end) : end + 2;
      if ((end > at + 1 || body[at - 1] == "*") && body[end].is({"=", "+=", "-=", "*=", "++"}))
        written_.insert(std::string(body[at].text));
    }
  }

 private:
  [[nodiscard]] bool seems_output(const Declarator& parameter) const {
    return written_.contains(parameter.name);
  }

  [[nodiscard]] bool fits(std::size_t index, const DraftArgument& argument) const {
    const Declarator& parameter = parameters_[index];
    const unsigned levels = parameter.pointers + (parameter.extents.empty() ? 0 : 1);
    if (levels != (suite::is_array(argument.role) ? 1U : 0U)) return false;
    if (levels == 1 &&
        (suite::is_output(argument.role) ? parameter.is_const : seems_output(parameter)))
      return false;
    const std::optional<ElementType> own = element_type_of(parameter.type);
    const std::optional<ElementType> given = element_type_of(argument.type);
    if (is_generic_[index] && given) return is_floating(given->scalar) || levels == 1;
    if (!own || !given) return parameter.type == argument.type;
    if (own->lanes != given->lanes || is_floating(own->scalar) != is_floating(given->scalar))
      return false;
    // A reference gets the small floats as float.
    return levels == 0 || own->scalar == given->scalar ||
           (parameter.type == "float" && given->bytes() < 4);
  }

  template <class Wanted>
  void take(std::size_t index, const Wanted& is_wanted) {
    const auto found = std::ranges::find_if(
        free_, [&](const DraftArgument& each) { return fits(index, each) && is_wanted(each); });
    if (found == free_.end() || !names_[index].empty()) return;
    names_[index] = found->name;
    free_.erase(found);
  }

  std::vector<Declarator> parameters_;
  std::vector<bool> is_generic_;
  Declarator result_;
  std::set<std::string> written_;
  std::vector<DraftArgument> free_;
  std::size_t arguments_ = 0;
  NameWords names_;
};

bool stays_on_cpu(const Function& function, const Inventory& inventory) {
  return std::ranges::none_of(reach_of(function, inventory), [](const Function* each) {
    return each->is_kernel || std::ranges::any_of(each->body.code, [](const cxx::Token& token) {
             return token.is({"<<<", "threadIdx", "thrust"}) || token.text.starts_with("cuda") ||
                    token.text.starts_with("cublas");
           });
  });
}

}  // namespace

bool is_named_as_reference(const std::string& name) {
  return std::ranges::any_of(words_in(name), marks_reference);
}

std::optional<FoundReference> reference_for(const Function& tested, const Draft& draft,
                                            std::span<const Inventory* const> sources) {
  if (!draft.result_type.empty() || !draft.object.empty()) return std::nullopt;
  const std::string topic = topic_of(tested.bare_name());
  // A name such as computeGold does not tell which of several kernels it stands for.
  const auto kernels = std::ranges::count(sources[0]->functions, true, &Function::is_kernel);
  std::optional<FoundReference> best;
  std::size_t best_likeness = 0;
  for (const Inventory* inventory : sources) {
    for (const Function& candidate : inventory->functions) {
      const std::string own = topic_of(candidate.bare_name());
      const bool is_marked = is_named_as_reference(candidate.name);
      const bool is_alike = topic.find(own) != std::string::npos ||
                            (!topic.empty() && own.find(topic) != std::string::npos);
      const std::size_t likeness = own == topic ? 1000 : 1 + std::min(own.size(), topic.size());
      if ((own.empty() && !topic.empty() && tested.is_kernel && kernels > 1) ||
          candidate.is_on_device || candidate.parameters.empty() || likeness <= best_likeness ||
          !(is_marked ? is_alike : own == topic && !own.empty()) ||
          !stays_on_cpu(candidate, *inventory))
        continue;
      std::optional<NameWords> names;
      try {
        Pairing pairing(candidate, *inventory, draft);
        pairing.find_outputs(candidate);
        names = std::move(pairing).run(own.empty());
      } catch (const Undraftable&) {
        continue;
      }
      if (!names) continue;
      const bool goes_by_name =
          std::ranges::equal(*names, candidate.parameters, {}, {}, &Declarator::name);
      best = {&candidate, goes_by_name
                              ? candidate.name
                              : fmt::format("{}({})", candidate.name, fmt::join(*names, ", "))};
      best_likeness = likeness;
    }
  }
  return best;
}

}  // namespace sil::init
