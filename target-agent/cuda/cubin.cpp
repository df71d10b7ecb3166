#include "target-agent/cuda/cubin.h"

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace sil::cuda {
namespace {

class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes) : bytes_(bytes) {
    const auto header = read<Elf64_Ehdr>(0);
    if (!bytes.starts_with(ELFMAG)) throw std::runtime_error("the build is not a cubin");
    for (std::size_t i = 0; i < header.e_shnum; ++i) {
      sections_.push_back(read<Elf64_Shdr>(header.e_shoff + i * sizeof(Elf64_Shdr)));
      if (sections_.back().sh_type == SHT_SYMTAB) symbols_ = sections_.back();
    }
  }

  template <class Record>
  [[nodiscard]] Record read(std::size_t offset) const {
    if (offset > bytes_.size() || bytes_.size() - offset < sizeof(Record)) {
      throw std::runtime_error("the cubin is cut short");
    }
    Record record;
    std::memcpy(&record, bytes_.data() + offset, sizeof record);
    return record;
  }

  [[nodiscard]] Elf64_Sym symbol(std::size_t index) const {
    return read<Elf64_Sym>(symbols_.sh_offset + index * sizeof(Elf64_Sym));
  }

  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const {
    const std::string_view rest = bytes_.substr(
        std::min(bytes_.size(), section(symbols_.sh_link).sh_offset + symbol.st_name));
    return rest.substr(0, rest.find('\0'));
  }

  [[nodiscard]] Elf64_Sym symbol_named(const std::string& name) const {
    for (std::size_t i = 0; i < symbols_.sh_size / sizeof(Elf64_Sym); ++i) {
      if (name_of(symbol(i)) == name) return symbol(i);
    }
    throw std::runtime_error("the cubin has no " + name);
  }

  [[nodiscard]] const Elf64_Shdr& section(std::size_t index) const {
    if (index >= sections_.size()) throw std::runtime_error("the cubin lacks a section");
    return sections_[index];
  }

  [[nodiscard]] const Elf64_Shdr& section_named(const std::string& name) const {
    const std::size_t names = section(read<Elf64_Ehdr>(0).e_shstrndx).sh_offset;
    for (const Elf64_Shdr& each : sections_) {
      const std::string_view rest = bytes_.substr(std::min(bytes_.size(), names + each.sh_name));
      if (rest.substr(0, rest.find('\0')) == name) return each;
    }
    throw std::runtime_error("the cubin has no " + name);
  }

  // The symbol whose address is stored in `pointer`.
  [[nodiscard]] Elf64_Sym pointee_of(const Elf64_Sym& pointer) const {
    for (const Elf64_Shdr& table : sections_) {
      if (table.sh_type != SHT_REL && table.sh_type != SHT_RELA) continue;
      if (table.sh_info != pointer.st_shndx) continue;
      const std::size_t step = table.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
      for (std::size_t at = 0; at < table.sh_size; at += step) {
        const auto relocation = read<Elf64_Rel>(table.sh_offset + at);
        if (relocation.r_offset == pointer.st_value) return symbol(ELF64_R_SYM(relocation.r_info));
      }
    }
    throw std::runtime_error("the cubin does not point to the kernel or symbol");
  }

 private:
  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  Elf64_Shdr symbols_{};
};

}  // namespace

CubinKernel find_kernel(std::string_view cubin, unsigned index) {
  const ElfFile file(cubin);
  const Elf64_Sym pointer = file.symbol_named("sil_kernel_" + std::to_string(index));
  const Elf64_Sym signature = file.symbol_named("sil_signature_" + std::to_string(index));
  CubinKernel kernel{std::string(file.name_of(file.pointee_of(pointer))),
                     file.read<sil_module::Signature>(file.section(signature.st_shndx).sh_offset +
                                                      signature.st_value)};
  if (kernel.signature.count > sil_module::kMaxParameters) {
    throw std::runtime_error("the cubin's signature is damaged");
  }
  return kernel;
}

// A kernel's ".nv.info" section is a list of attributes. Each has a format, a number and a 16-bit
// value, which in one format is the length of what follows.
std::optional<CubinAttributes> attributes_in_cubin(std::string_view image,
                                                   const std::string& symbol) try {
  struct InfoRecord {
    std::uint8_t format, number;
    std::uint16_t value;
  };
  struct Parameter {
    std::uint32_t index;
    std::uint16_t ordinal, offset;
    std::uint32_t flags_and_size;
  };
  constexpr std::uint8_t kSized = 4;
  constexpr std::uint8_t kRequiredThreads = 0x10;
  constexpr std::uint8_t kParameter = 0x17;
  const ElfFile file(image);
  const Elf64_Shdr& info = file.section_named(".nv.info." + symbol);
  CubinAttributes found;
  std::vector<std::size_t>& sizes = found.parameter_sizes;
  for (std::size_t at = info.sh_offset; at < info.sh_offset + info.sh_size;) {
    const auto attribute = file.read<InfoRecord>(at);
    at += sizeof attribute;
    if (attribute.format != kSized) continue;
    if (attribute.number == kRequiredThreads) found.fixes_block = true;
    if (attribute.number == kParameter) {
      const auto parameter = file.read<Parameter>(at);
      sizes.resize(std::max<std::size_t>(sizes.size(), parameter.ordinal + 1));
      sizes[parameter.ordinal] = parameter.flags_and_size >> 18;
    }
    at += attribute.value;
  }
  return found;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

}  // namespace sil::cuda
