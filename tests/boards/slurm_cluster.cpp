#include "tests/boards/slurm_cluster.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <thread>

#include "tests/boards/sockets.h"

namespace sil::testing {
using namespace std::chrono_literals;

bool SlurmCluster::is_possible() {
  return ::geteuid() == 0 && os::find_program("sbatch") &&
         std::filesystem::exists("/usr/sbin/slurmctld") &&
         std::filesystem::exists("/usr/sbin/slurmd");
}

SlurmCluster::SlurmCluster(bool has_gpu) {
  const std::string home = folder_.path();
  std::string ports;
  {
    const Listener controller;
    const Listener node;
    ports = fmt::format("SlurmctldPort={}\nSlurmdPort={}\n", controller.port, node.port);
  }
  os::write_file(configuration(), ports + fmt::format(R"(ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/controller.pid
SlurmdPidFile={0}/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
KillWait=2
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 {1}
PartitionName=all Nodes=ALL Default=YES
)",
                                                      home, has_gpu ? "Gres=gpu:1" : ""));
  os::write_file(home + "/gres.conf", has_gpu ? "Name=gpu File=/dev/null\n" : "");
  ask({"/usr/sbin/mungekey", "--create", "--keyfile=" + home + "/munge.key"});
  start({"/usr/sbin/munged", "--foreground", "--force", "--key-file=" + home + "/munge.key",
         "--socket=" + home + "/munge.socket", "--pid-file=" + home + "/munge.pid",
         "--seed-file=" + home + "/munge.seed"});
  await({"find", home, "-name", "munge.socket", "-printf", "there"}, "there");
  start({"/usr/sbin/slurmctld", "-D"});
  start({"/usr/sbin/slurmd", "-D"});
  if (!await({"sinfo", "--noheader", "--format=%T"}, "idle\n"))
    throw std::runtime_error("Slurm did not start:\n" + os::read_file(home + "/log"));
}

SlurmCluster::~SlurmCluster() {
  // Its jobs are no children of its daemons.
  ask({"scancel", "--partition=all"});
  await({"squeue", "--noheader"}, "");
}

std::string SlurmCluster::ask(const std::vector<std::string>& arguments) const {
  return os::run({arguments, {{"SLURM_CONF", configuration()}}}, 1min).output;
}

// The daemons listen on the address of their host's name, so they are given another.
void SlurmCluster::start(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"unshare", "--uts", "sh", "-c", R"(hostname localhost && exec "$@")", "sh"});
  const os::Descriptor log(
      ::open((folder_.path() / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  daemons_.emplace_back(os::Command{arguments, {{"SLURM_CONF", configuration()}}, folder_.path()},
                        std::map<int, int>{{STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}});
}

bool SlurmCluster::await(const std::vector<std::string>& arguments,
                         const std::string& answer) const {
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (ask(arguments) != answer) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(100ms);
  }
  return true;
}

}  // namespace sil::testing
