// Counts what a kernel does, instruction by instruction.
#pragma once

#include <memory>
#include <unordered_map>

#include "exec/observer.h"
#include "exec/program.h"
#include "report/counts.h"

namespace cuemu::profile {

// Watches the launches of one kernel. They may overlap, as it keeps nothing about any one of them.
class Profiler final : public exec::Observer {
 public:
  explicit Profiler(const Profiler* original) : original_(original) {}  // a fork
  explicit Profiler(const exec::Kernel& kernel);

  // Gives the observer that this launch needs besides.
  std::unique_ptr<exec::Observer> begin_launch(exec::Dim3 block);
  report::KernelProfile summarise();

  std::unique_ptr<Observer> fork() const override;
  void merge(Observer& fork) override;
  void on_access(const exec::Access& access) override;
  bool wants_instructions() const override { return true; }
  void on_instruction(const exec::Executed& executed) override;

 private:
  struct Tally {
    std::pair<unsigned, unsigned> record;  // the cost and the lanes that a request has to beat
    report::Counts counts;
    std::unique_ptr<report::Request> costliest;  // the first of equals; a fork may have none

    bool is_common(const exec::Access& access) const;
    bool count_if_narrow(const exec::Access& access);
    bool count_if_in_order(const exec::Access& access);
    void consider(const report::Request& request);
  };

  using Recent = std::pair<exec::CodePoint, Tally*>;

  Recent& recent_entry(exec::CodePoint code);
  Tally& tally_of(exec::CodePoint code);
  Tally& find_tally(exec::CodePoint code);
  void count_in_full(const exec::Access& access);
  void gather(const exec::Access& access);
  void count_open_request();

  const Profiler* const original_ = nullptr;
  report::KernelProfile kernel_;  // with no counts of instructions: those are in the tallies
  std::unordered_map<exec::CodePoint, Tally, report::CodePointHash> tallies_;
  std::array<Recent, 128> recent_{};  // spares most searches of that

  // A request whose lanes lie in several objects arrives in pieces, so it is counted when the next
  // one begins.
  report::Request open_request_;
  Tally* open_tally_ = nullptr;
};

}  // namespace cuemu::profile
