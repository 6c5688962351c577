// Whatever the program knows by a handle. Handles are serial numbers, never reused, so one that is
// stale, wild or of the wrong kind gives an error and no crash.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "device/error.h"

namespace cuemu::device {

class Context;

class Object : public std::enable_shared_from_this<Object> {
 public:
  // An object with an owner is destroyed when that context is.
  explicit Object(const Context* owner = nullptr);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  uint64_t id() const { return id_; }
  template <class Handle>
  Handle handle() const {
    return static_cast<Handle>(address());
  }

  // An object that belongs to the program, and lives at least until destroy().
  template <class T, class... Arguments>
  static T& create(Arguments&&... arguments) {
    T* object = new T(std::forward<Arguments>(arguments)...);
    object->self_ = std::shared_ptr<Object>(static_cast<Object*>(object));
    return *object;
  }
  bool belongs_to_program() const { return self_ != nullptr; }
  // Ends the handle's life. The object goes with its last reference, which may be at once.
  void destroy();
  static void destroy_all(const Context& owner);

  static Object* find(const void* handle);

 private:
  void* address() const;

  uint64_t id_;
  const Context* owner_;
  std::shared_ptr<Object> self_;
};

template <class T>
T* find(const void* handle) {
  return dynamic_cast<T*>(Object::find(handle));
}

template <class T>
T& lookup(const void* handle) {
  T* object = find<T>(handle);
  if (!object) fail(T::kBadHandle);
  return *object;
}

template <class T>
std::shared_ptr<T> share(T& object) {
  return {object.shared_from_this(), &object};
}

}  // namespace cuemu::device
