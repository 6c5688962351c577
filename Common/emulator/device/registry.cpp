#include "device/registry.h"

#include <unordered_map>

#include "device/context.h"
#include "device/host_thread.h"
#include "device/process.h"

namespace cuemu::device {
namespace {

struct Variable {
  Library* library = nullptr;
  std::string name;
};

struct Registry {
  std::unordered_map<const void*, Kernel*> kernels;
  std::unordered_map<const void*, Variable> variables;
  std::unordered_map<void**, Variable> managed;
};

Registry& registry() {
  static Registry the_registry;
  return the_registry;
}

}  // namespace

void register_kernel(const void* stub, Library& library, const std::string& name) {
  registry().kernels[stub] = &library.kernel(name);
}

void register_variable(const void* shadow, Library& library, const std::string& name) {
  registry().variables[shadow] = {&library, name};
}

void register_managed_variable(void** pointer, Library& library, const std::string& name) {
  registry().managed[pointer] = {&library, name};
}

void bind_managed_variables(Library& library) {
  for (const auto& [pointer, variable] : registry().managed) {
    if (variable.library != &library || *pointer) continue;
    const uint64_t address = library.in(current_context()).variable(variable.name)->address;
    *pointer = reinterpret_cast<void*>(address);
  }
}

Kernel& kernel_of(const void* function) {
  const auto registered = registry().kernels.find(function);
  if (registered != registry().kernels.end()) return *registered->second;
  if (const auto* loaded = find<Function>(function)) {
    return loaded->module.library.kernel(loaded->name);
  }
  require(function || host_thread().driver_api, cudaErrorInvalidDeviceFunction);
  return lookup<Kernel>(function);
}

Function& function_of(const void* function) {
  Context& context = current_context();
  if (auto* loaded = find<Function>(function)) return *loaded;
  return kernel_of(function).in(context);
}

memory::AllocationRef variable_of(const void* symbol) {
  Context& context = current_context();
  const auto registered = registry().variables.find(symbol);
  if (registered != registry().variables.end()) {
    return registered->second.library->in(context).variable(registered->second.name);
  }
  const auto address = reinterpret_cast<uint64_t>(symbol);
  memory::AllocationRef managed = address_space().find(address);
  if (managed && managed->host_visible() && managed->address == address && !managed->name.empty()) {
    return managed;
  }
  throw CopyError(cudaErrorInvalidSymbol,
                  "the symbol is not a __device__, __constant__ or __managed__ variable");
}

}  // namespace cuemu::device
