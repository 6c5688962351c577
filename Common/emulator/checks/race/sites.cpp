#include "checks/race/sites.h"

#include "checks/code/value_flow.h"

namespace cuemu::checks {
namespace {

using exec::Action;
using exec::Order;

AccessSite study(const exec::Kernel& kernel, const exec::Access& access) {
  AccessSite site{access.site.code, &kernel,      access.action,
                  access.order,     access.scope, access.in_flight};
  site.by_whole_warp = access.matrix || site.code.instruction->opcode() == "wmma";
  site.size = access.size;
  site.strong = access.order != Order::Weak || access.action == Action::Atomic;
  if (site.strong && access.action != Action::Store) {
    const ptx::Instruction& instruction = *site.code.instruction;
    const Uses uses = uses_of(body_around(kernel, instruction), instruction);
    const bool acquires = access.order == Order::Acquire || access.order == Order::AcquireRelease;
    site.polls = acquires || uses.tested;
    site.passes_on = uses.copied && access.shared != nullptr;
    site.listens = site.polls || uses.copied || uses.computed;
  }
  return site;
}

bool peeks_at(const AccessSite& load, const AccessSite& update) {
  if (load.kernel == nullptr || load.writes() || load.strong || update.action != Action::Atomic) {
    return false;
  }
  const ptx::Instruction& instruction = *load.code.instruction;
  return peeks_before_atomic(body_around(*load.kernel, instruction), instruction);
}

// The host may send a flag to a running kernel, or fetch one, with a copy.
bool signals_with(const AccessSite& flag, const AccessSite& copy) {
  return copy.kernel == nullptr && flag.strong &&
         (flag.order == Order::Volatile || flag.scope == exec::Scope::System);
}

}  // namespace

SiteId AccessSites::identify(const exec::Kernel& kernel, const exec::Access& access) {
  SiteId& id =
      ids_.get(access.site.code)[access.in_flight ? 3 : static_cast<size_t>(access.action)];
  if (id == 0) {
    id = sites_.size();
    sites_.push_back(study(kernel, access));
  }
  return id;
}

uint32_t AccessSites::idle_bytes(SiteId id) const {
  const AccessSite& site = sites_[id];
  if (site.kernel == nullptr || site.code.instruction->opcode() != "ld") return 0;
  const auto [entry, is_new] = idle_bytes_.try_emplace(id);
  const ptx::Instruction& load = *site.code.instruction;
  const size_t parts = load.operands.front().parts.size();
  for (size_t part = 0; is_new && part < parts; ++part) {
    if (uses_of(body_around(*site.kernel, load), load, part).any()) continue;
    for (unsigned byte = 0; byte < 32; ++byte) {
      if (byte % site.size * parts / site.size == part) entry->second |= 1U << byte;
    }
  }
  return entry->second;
}

bool is_accepted_idiom(const AccessSite& a, const AccessSite& b, bool same_task) {
  if (same_task && is_wholly_library(*a.kernel, a.code) && is_wholly_library(*b.kernel, b.code)) {
    return true;
  }
  return peeks_at(a, b) || peeks_at(b, a) || signals_with(a, b) || signals_with(b, a);
}

}  // namespace cuemu::checks
