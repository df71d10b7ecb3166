#include "target-agent/emulator/ptx/functions.h"

#include <fmt/core.h>

#include "target-agent/emulator/ptx/operation.h"

namespace sil::emulator::translation {
namespace {

Translator translator_for(const ptx::Instruction& instruction) {
  static const Translators all = [] {
    Translators joined;
    for (const auto family : {comparisons, conversions, memory_instructions, control_instructions,
                              synchronizing_instructions, matrix_instructions, texture_instructions,
                              video_instructions})
      joined.merge(family());
    return joined;
  }();
  if (const auto found = all.find(instruction.opcode); found != all.end()) return found->second;
  const auto is_float = [](const std::string& modifier) {
    return type_called(modifier).value_or(kU32).is_float();
  };
  return std::ranges::any_of(instruction.modifiers, is_float) ? float_instruction
                                                              : integer_instruction;
}

std::string translate_instruction(const ptx::Instruction& instruction, Operation operation) {
  const std::string guard =
      instruction.guard ? fmt::format("if ({}) ", operation.read(*instruction.guard, kPredicate))
                        : "";
  std::string construct;
  try {
    const std::string text = translator_for(instruction)(operation);
    if (!operation.has_modifiers_left()) return fmt::format("{}{{ {} }}\n", guard, text);
  } catch (const Uncovered& uncovered) {
    construct = uncovered.construct;
  }
  if (construct.empty()) construct = fmt::format("PTX's `{}`", instruction.spelling());
  return fmt::format("{}unsupported({}, *{});\n", guard, literal_of(construct), operation.site());
}

// Counts the runs of each source line of one function, at its first instruction in a basic block.
class LineCounters {
 public:
  LineCounters(const Options& options, const ptx::Module& module)
      : options_(options), module_(module) {}

  std::string before(const ptx::Instruction& instruction) {
    std::string text;
    for (const ptx::SourcePosition& at : instruction.positions) {
      if (!options_.add_counter || at.line == 0 || !module_.files.contains(at.file) ||
          !counted_.emplace(at.file, at.line).second)
        continue;
      if (const auto counter = options_.add_counter(module_.files.at(at.file), at.line))
        text += fmt::format("note_line({});\n", *counter);
    }
    if (instruction.opcode == "bra") start_block();
    return text;
  }

  void start_block() { counted_.clear(); }

 private:
  const Options& options_;
  const ptx::Module& module_;
  std::set<std::pair<unsigned, unsigned>> counted_;
};

// `line` follows the statement that is being translated.
std::string translate_body(Linkage& linkage, unsigned number, unsigned& line) {
  Scopes scopes(linkage, number);
  LineCounters counters(linkage.options(), linkage.input(scopes.function.module).module);
  std::string body;
  std::string first_directive;
  const std::vector<ptx::SourcePosition> none;
  const std::vector<ptx::SourcePosition>* positions = &none;
  for (const auto& [span, what] : scopes.function.defined->body) {
    line = span.line;
    if (const auto* instruction = std::get_if<ptx::Instruction>(&what)) {
      // What a compiler has merged from several lines has line 0.
      const auto has_line = [](const ptx::SourcePosition& at) { return at.line != 0; };
      if (std::ranges::any_of(instruction->positions, has_line))
        positions = &instruction->positions;
      body += counters.before(*instruction);
      if (linkage.options().has_source_lines) {
        const Linkage::Site site = linkage.site_of(scopes.function.module, *positions, line);
        const std::string directive =
            fmt::format("#line {} {}\n", site.line, literal_of(site.file));
        if (first_directive.empty()) first_directive = directive;
        body += directive;
      }
      body += translate_instruction(*instruction, {*instruction, line, *positions, scopes});
    } else if (const auto* variable = std::get_if<ptx::Variable>(&what)) {
      scopes.declare(*variable);
    } else if (const auto* label = std::get_if<ptx::Label>(&what)) {
      counters.start_block();
      body += scopes.label(label->name) + ":;\n";
    } else if (std::holds_alternative<ptx::ScopeBegin>(what)) {
      scopes.open();
    } else if (std::holds_alternative<ptx::ScopeEnd>(what)) {
      scopes.close();
    }
  }
  std::string prologue = scopes.prologue();
  if (!first_directive.empty()) {
    std::ranges::replace(prologue, '\n', ' ');
    prologue = fmt::format(
        "{}const Triple threadIdx = thread.index, blockIdx = thread.block_index, "
        "blockDim = thread.block_size; {}\n",
        first_directive, prologue);
  }
  return fmt::format("{}{}done:;\n{}", prologue, body, scopes.epilogue());
}

}  // namespace

std::string translate_function(Linkage& linkage, unsigned number) {
  const unsigned module = linkage.functions[number].module;
  unsigned line = linkage.functions[number].defined->span.line;
  std::string body;
  try {
    body = translate_body(linkage, number, line);
  } catch (const Uncovered& uncovered) {
    body = fmt::format("unsupported({}, sites[{}]);\n", literal_of(uncovered.construct),
                       linkage.add_site(module, {}, line));
  } catch (const Malformed& mistake) {
    throw BadPtx(fmt::format("{}:{}: {}", linkage.input(module).file, line, mistake.what()));
  }
  return fmt::format("static void function{}(Thread& thread, void* const* io) {{\n{}}}\n", number,
                     body);
}

}  // namespace sil::emulator::translation
