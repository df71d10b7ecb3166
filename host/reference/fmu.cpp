#include "host/reference/fmu.h"

#include <fmt/format.h>

#include <pugixml.hpp>
#include <set>

#include "common/base/digest.h"
#include "common/os/files.h"
#include "common/os/system.h"
#include "host/data/array.h"
#include "host/data/zip.h"

namespace sil::reference {
namespace {
namespace fs = std::filesystem;
using data::Unusable;

// Each file is held against the archive every time, which heals any damage. A file appears whole,
// so several runs may do this at once.
fs::path unpacked(const fs::path& file) {
  fs::path folder =
      fs::absolute(os::cache_folder() / "fmu" / digest_of(os::read_file(file))).lexically_normal();
  data::ZipReader archive(file);
  if (!archive.has("modelDescription.xml"))
    throw Unusable("has no modelDescription.xml at its top");
  for (const std::string& name : archive.names()) {
    std::string with_slashes = name;
    std::replace(with_slashes.begin(), with_slashes.end(), '\\', '/');
    const fs::path path = fs::path(with_slashes).lexically_normal();
    if (!path.has_filename() || path == ".") continue;
    if (path.is_absolute() || *path.begin() == "..")
      throw Unusable("holds a file that would lie outside it: " + name);
    os::ensure_file(folder / path, archive.read(name));
  }
  return folder;
}

fs::path library_of(const Fmu& fmu) {
  const std::string machine = os::machine_name();
  for (const std::string& platform :
       {machine + "-linux", std::string(machine == "x86_64" ? "linux64" : "linuxaarch64")}) {
    fs::path library = fmu.folder / "binaries" / platform / (fmu.identifier + ".so");
    if (fs::exists(library)) return library;
  }
  std::set<std::string> platforms;
  for (const auto& entry : os::entries_of(fmu.folder / "binaries"))
    platforms.insert(fs::path(entry).filename());
  throw Unusable(fmt::format(
      "has no {}.so for Linux on {}{}{}; export it for this machine", fmu.identifier, machine,
      platforms.empty() ? "" : ", only binaries for ", fmt::join(platforms, ", ")));
}

Shape shape_of(const pugi::xml_node& variable) {
  Shape shape;
  for (const pugi::xml_node& dimension : variable.children("Dimension")) {
    const pugi::xml_attribute parameter = dimension.attribute("valueReference");
    const pugi::xml_node source = !parameter.empty() ? variable.parent().find_child_by_attribute(
                                                           "valueReference", parameter.value())
                                                     : dimension;
    shape.push_back(source.attribute("start").as_ullong());
  }
  return shape;
}

// FMI 2 has a variable's type in a child of its element, and FMI 3 in the element's name.
void add_variable(const pugi::xml_node& node, Fmu& fmu) {
  std::string type = fmu.version == 2 ? node.first_child().name() : node.name();
  if (type == "Enumeration") type = fmu.version == 2 ? "Integer" : "Int64";
  static const std::set<std::string> kNumbers = {
      "Real",  "Integer", "Boolean", "Float32", "Float64", "Int8",  "UInt8",
      "Int16", "UInt16",  "Int32",   "UInt32",  "Int64",   "UInt64"};
  if (!kNumbers.contains(type)) return;
  const Fmu::Variable variable{node.attribute("causality").as_string("local"), type,
                               node.attribute("valueReference").as_uint(), shape_of(node)};
  const auto add_as = [&](std::string name) {
    std::erase(name, ' ');
    fmu.variables[name] = variable;
  };
  add_as(node.attribute("name").value());
  for (const pugi::xml_node& alias : node.children("Alias"))
    add_as(alias.attribute("name").value());
}

}  // namespace

Fmu Fmu::unpack(const fs::path& file) {
  Fmu fmu{.folder = unpacked(file)};
  pugi::xml_document document;
  if (const auto parsed = document.load_file((fmu.folder / "modelDescription.xml").c_str());
      !parsed) {
    throw Unusable(std::string("has a damaged modelDescription.xml: ") + parsed.description());
  }
  const pugi::xml_node root = document.document_element();
  fmu.version = root.attribute("fmiVersion").as_int();
  if (fmu.version != 2 && fmu.version != 3) {
    throw Unusable(fmt::format("is of FMI \"{}\"; version 2 or 3 is needed",
                               root.attribute("fmiVersion").value()));
  }
  fmu.identifier = root.child("CoSimulation").attribute("modelIdentifier").value();
  if (fmu.identifier.empty()) throw Unusable("is not for co-simulation; export it with its solver");
  fmu.token = root.attribute(fmu.version == 2 ? "guid" : "instantiationToken").value();
  fmu.library = library_of(fmu);
  const pugi::xml_node experiment = root.child("DefaultExperiment");
  fmu.start_time = experiment.attribute("startTime").as_double();
  for (const double size :
       {root.child("CoSimulation").attribute("fixedInternalStepSize").as_double(),
        experiment.attribute("stepSize").as_double()}) {
    if (size > 0) fmu.step_size = size;
  }
  for (const pugi::xml_node& variable : root.child("ModelVariables").children())
    add_variable(variable, fmu);
  return fmu;
}

}  // namespace sil::reference
