#include "target-agent/emulator/memory/static_memory.h"

#include <link.h>

#include <boost/core/demangle.hpp>
#include <string_view>

#include "common/os/files.h"
#include "target-agent/emulator/memory/address_map.h"

namespace sil::emulator {
namespace {

struct Segment {
  const void* wanted;
  std::span<std::byte> bytes;
  std::uintptr_t base;
  // Empty for the worker itself, and where the segment is read-only.
  std::string file;
};

int match_segment(dl_phdr_info* object, std::size_t /*size*/, void* result) {
  Segment& segment = *static_cast<Segment*>(result);
  for (const ElfW(Phdr) & header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const std::uintptr_t start = object->dlpi_addr + header.p_vaddr;
    if (header.p_type != PT_LOAD ||
        reinterpret_cast<std::uintptr_t>(segment.wanted) - start >= header.p_memsz)
      continue;
    segment.bytes = {reinterpret_cast<std::byte*>(start), header.p_memsz};
    segment.base = object->dlpi_addr;
    if ((header.p_flags & PF_W) != 0) segment.file = object->dlpi_name;
    return 1;
  }
  return 0;
}

struct Symbol {
  std::string name;
  std::size_t bytes;
};

// The objects in .data and .bss, by offset. The loader has accepted the file, so it is trusted.
std::map<std::uintptr_t, Symbol> variables_of(const std::string& file) {
  const std::string image = os::read_file(file);
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(image.data());
  const std::span sections(reinterpret_cast<const ElfW(Shdr)*>(&image[header.e_shoff]),
                           header.e_shnum);
  const auto text = [&](std::size_t table, std::size_t offset) {
    return std::string_view(&image[sections[table].sh_offset + offset]);
  };
  std::map<std::uintptr_t, Symbol> variables;
  for (const ElfW(Shdr) & table : sections) {
    if (table.sh_type != SHT_SYMTAB) continue;
    const std::span symbols(reinterpret_cast<const ElfW(Sym)*>(&image[table.sh_offset]),
                            table.sh_size / sizeof(ElfW(Sym)));
    for (const ElfW(Sym) & symbol : symbols) {
      if (symbol.st_size == 0 || symbol.st_shndx >= sections.size()) continue;
      const std::string_view section = text(header.e_shstrndx, sections[symbol.st_shndx].sh_name);
      if (section != ".data" && section != ".bss") continue;
      variables[symbol.st_value] = {std::string(text(table.sh_link, symbol.st_name)),
                                    symbol.st_size};
    }
  }
  return variables;
}

// Statics of functions, among them the handles of __shared__ variables, with their guards; and
// coverage counters.
bool is_bookkeeping(std::string_view symbol) {
  return symbol.starts_with("_ZZ") || symbol.starts_with("_ZG") || symbol.starts_with("__gcov");
}

}  // namespace

Region* StaticMemory::region_at(const void* address) {
  if (preceding(address) == nullptr) learn_segment_at(address);
  Stretch* stretch = last_starting_by(stretches_, address);
  return stretch != nullptr && stretch->region.holds(address) ? &stretch->region : nullptr;
}

const Region* StaticMemory::preceding(const void* address) const {
  const Stretch* stretch = last_starting_by(stretches_, address);
  return stretch != nullptr && address < stretch->end ? &stretch->region : nullptr;
}

void StaticMemory::add_unchecked(std::byte* start, std::byte* end) {
  if (start < end)
    stretches_[start] = {{.bytes = {start, end}, .kind = Region::Kind::kUnchecked}, end};
}

void StaticMemory::learn_segment_at(const void* address) {
  Segment segment{address};
  if (::dl_iterate_phdr(match_segment, &segment) == 0) return;
  std::byte* known = segment.bytes.data();
  std::byte* const end = known + segment.bytes.size();
  Stretch* last = nullptr;
  if (!segment.file.empty()) {
    for (const auto& [offset, symbol] : variables_of(segment.file)) {
      auto* start = reinterpret_cast<std::byte*>(segment.base + offset);
      if (start < known || start >= end) continue;
      if (last != nullptr) last->end = known = start;
      last = nullptr;
      if (is_bookkeeping(symbol.name)) continue;
      add_unchecked(known, start);
      known = start + symbol.bytes;
      const bool is_mangled = symbol.name.starts_with("_Z");
      const std::string name =
          is_mangled ? boost::core::demangle(symbol.name.c_str()) : symbol.name;
      last = &(
          stretches_[start] = {{.bytes = {start, known}, .name = "((char*)" + name + ")"}, known});
    }
  }
  add_unchecked(known, end);
}

}  // namespace sil::emulator
