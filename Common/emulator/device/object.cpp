#include "device/object.h"

#include <unordered_map>
#include <vector>

namespace cuemu::device {
namespace {

// No pointer of the host's or the device's looks like a handle.
constexpr uintptr_t kFirstHandle = 0x2000'0000'0000;
constexpr uintptr_t kHandleSpacing = 16;

uint64_t objects_made = 0;

std::unordered_map<const void*, Object*>& live_objects() {
  static std::unordered_map<const void*, Object*> objects;
  return objects;
}

}  // namespace

Object::Object(const Context* owner) : id_(++objects_made), owner_(owner) {
  live_objects().emplace(address(), this);
}

Object::~Object() { live_objects().erase(address()); }

void* Object::address() const {
  return reinterpret_cast<void*>(kFirstHandle + id_ * kHandleSpacing);
}

void Object::destroy() {
  live_objects().erase(address());
  const std::shared_ptr<Object> last = std::move(self_);
}

void Object::destroy_all(const Context& owner) {
  std::vector<const void*> handles;
  for (const auto& [handle, object] : live_objects()) {
    if (object->owner_ == &owner) handles.push_back(handle);
  }
  for (const void* handle : handles) {
    if (Object* object = find(handle)) object->destroy();
  }
}

Object* Object::find(const void* handle) {
  const auto entry = live_objects().find(handle);
  return entry == live_objects().end() ? nullptr : entry->second;
}

}  // namespace cuemu::device
