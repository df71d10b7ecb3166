#include "tests/boards/lab.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>

#include "tests/support/locations.h"

namespace sil::testing {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

Lab::Lab() {
  fs::create_directories(path("board"));
  environment_["SIL_BOARDS"] = path("boards.toml").string();
}

std::string Lab::start_agent(const Words& arguments, const Variables& variables,
                             const Words& prefix) {
  os::Command agent = command("sil-agent", arguments);
  agent.arguments.insert(agent.arguments.begin(), prefix.begin(), prefix.end());
  agent.environment["HOME"] = path("board").string();
  agent.environment["SIL_CACHE_DIR"] = "";
  agent.environment["XDG_CACHE_HOME"] = path("board/.cache").string();
  for (const auto& [name, value] : variables) agent.environment[name] = value;
  os::DescriptorPair output = os::make_pipe();
  agents_.emplace_back(agent, std::map<int, int>{{STDOUT_FILENO, output.second.get()}});
  output.second = {};
  std::string line;
  for (char c = 0; os::read_exactly(output.first.get(), &c, 1) && c != '\n';) line += c;
  constexpr std::string_view kListening = "listening on ";
  if (!line.starts_with(kListening)) throw std::runtime_error("the agent did not start");
  if (!line.starts_with("listening on unix:"))
    board_port_ = std::stoi(line.substr(line.rfind(':') + 1));
  return line.substr(kListening.size());
}

void Lab::start_sshd() {
  if (sshd_) return;
  sshd_.emplace(path("board"));
  link_.emplace(sshd_->port());
  environment_["PATH"] = sshd_->client_for(link_->port()).string() + ":" + std::getenv("PATH");
}

void Lab::add_board(const std::string& name, const std::string& keys) {
  boards_ += fmt::format("[boards.{}]\n{}\n", name, keys);
  write("boards.toml", boards_);
}

void Lab::set_up_board(const std::string& way, const Variables& variables,
                       const std::string& name) {
  if (way == "ssh") {
    start_sshd();
    return add_board(name, "ssh = 'orin'\ntarget = 'cpu'\n" + environment_key(variables));
  }
  start_agent({"--listen", "127.0.0.1:0", "--target", way == "gpu" ? "gpu" : "cpu"}, variables);
  link_.emplace(board_port_);
  add_board(name, fmt::format("address = '127.0.0.1:{}'", link_->port()));
}

Ran Lab::pil(Words arguments) const {
  arguments.insert(arguments.end(), {"--board", "lab"});
  return finish(*start_pil(arguments), 9min);
}

os::Finished Lab::call(const std::string& program, const Words& arguments) const {
  return os::run(command(program, arguments), 5min);
}

void Lab::copy_installation(const std::string& folder) const {
  for (const char* part : {"bin/sil", "bin/pil", "bin/sil-agent", "libexec/silpil/sil-worker-cpu",
                           "libexec/silpil/sil-worker-gpu", "libexec/silpil/sil-worker-reference",
                           "libexec/silpil/sil-observer.so", "share/silpil"}) {
    fs::create_directories((path(folder) / part).parent_path());
    fs::copy(installation() / part, path(folder) / part, fs::copy_options::recursive);
  }
}

std::optional<os::Command> Lab::python_client(const Words& arguments) const {
  for (const char* python : {"/usr/bin/python3", "python3"}) {
    if (!os::find_program(python) ||
        !os::run({{python, "-c", "import grpc, google.protobuf"}}, 60s).status.succeeded()) {
      continue;
    }
    // Another user may not be able to read our trees.
    constexpr auto kOnce = fs::copy_options::recursive | fs::copy_options::skip_existing;
    fs::copy(installation() / "test-bin/python", path("python"), kOnce);
    fs::copy(source_root() / "tests/boards/run_kernel.py", path("python"), kOnce);
    os::Command client{{python, "-B", path("python/run_kernel.py").string()}, {}, path()};
    client.arguments.insert(client.arguments.end(), arguments.begin(), arguments.end());
    return client;
  }
  return std::nullopt;
}

std::unique_ptr<os::Process> Lab::start_pil(Words arguments, const std::string& name) const {
  if (std::count(arguments.begin(), arguments.end(), "--board") == 0) {
    arguments.insert(arguments.end(), {"--board", "lab"});
  }
  arguments.insert(arguments.begin(), {"run", "--json", name + ".json"});
  return start("pil", arguments, name);
}

std::unique_ptr<os::Process> Lab::start(const std::string& program, const Words& arguments,
                                        const std::string& name) const {
  const os::Descriptor log(
      ::open(path(name + ".log").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  return std::make_unique<os::Process>(
      command(program, arguments),
      std::map<int, int>{{STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}});
}

Ran Lab::finish(os::Process& started, std::chrono::seconds limit, const std::string& name) const {
  const std::optional<os::ExitStatus> status = started.wait_for(limit);
  Ran ran{status ? status->code - status->signal : -1, os::read_file(path(name + ".log"))};
  EXPECT_TRUE(status) << "pil is still running after " << limit.count() << " s\n" << ran.output;
  if (fs::exists(path(name + ".json")))
    ran.results = Json::parse(os::read_file(path(name + ".json")));
  return ran;
}

std::vector<int> Lab::on_board(const std::string& name) const {
  const std::string mark = "HOME=" + path("board").string() + '\0';
  std::vector<int> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const int id = std::atoi(entry.path().filename().c_str());
    std::error_code gone;
    if (id == 0 ||
        !fs::read_symlink(entry.path() / "exe", gone).filename().string().starts_with(name))
      continue;
    std::ostringstream variables;
    variables << std::ifstream(entry.path() / "environ").rdbuf();
    if (variables.str().find(mark) != std::string::npos) found.push_back(id);
  }
  return found;
}

void Lab::write_scale_suite(const std::string& tests) const {
  write("k.cu", kScaleKernel);
  write("r.cpp", kScaleReference);
  write("sil.toml", kScaleDefaults + ("[tests]\n" + tests));
}

void Lab::write_gated_suite() const {
  write("gated.cpp", fmt::format(R"(#include <cstdio>
#include <unistd.h>
void answer(char letter, int* y) {{
  FILE* calls = fopen("{}", "a");
  fputc(letter, calls);
  fclose(calls);
  while (letter == 'h' && access("{}", F_OK) == 0) usleep(10000);
  *y = 7;
}})",
                                 path("calls").string(), path("gate").string()));
  write("sil.toml", R"([defaults]
source = "gated.cpp"
entry = "answer"
args = ["char letter", "out int y[1]"]
expected = { y = [7] }
timeout = "300s"
[tests]
before = { params = { letter = 98 } }
held = { params = { letter = 104 } }
after = { params = { letter = 97 } }
)");
  write("calls", "");
}

std::string Lab::calls() const { return os::read_file(path("calls")); }

std::unique_ptr<os::Process> Lab::start_held(const Words& arguments) const {
  write("gate", "");
  auto started = start_pil(arguments);
  EXPECT_TRUE(eventually([&] { return calls().find('h') != std::string::npos; }))
      << os::read_file(path("results.log"));
  return started;
}

void OnEachWay::SetUp() {
  if (GetParam() == "gpu" && !machine_has_gpu()) GTEST_SKIP() << "this machine has no GPU";
  if (GetParam() != "ssh") return;
  SIL_NEEDS_SSHD();
}

std::string environment_key(const Variables& variables) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(name + " = " + Json(value).dump());
  return fmt::format("environment = {{ {} }}", fmt::join(entries, ", "));
}

std::size_t memory_of(int process, const std::string& field) {
  const std::string status = os::read_file(fmt::format("/proc/{}/status", process));
  return std::stoul(status.substr(status.find(field + ":") + field.size() + 1));
}

}  // namespace sil::testing
