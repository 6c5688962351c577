// Which bytes of an object have been given a value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cuemu::checks {

// A bit for each byte, kept only while the object is partly written.
class WrittenBytes {
 public:
  explicit WrittenBytes(size_t size) : size_(size), unwritten_(size) {}

  size_t size() const { return size_; }
  bool complete() const { return unwritten_ == 0; }
  bool untouched() const { return unwritten_ == size_; }

  bool all(size_t offset, size_t bytes) const { return count(offset, bytes) == bytes; }
  bool any(size_t offset, size_t bytes) const { return count(offset, bytes) != 0; }

  void mark(size_t offset, size_t bytes);
  // Marks those bytes whose counterparts in the source are written.
  void mark_like(size_t offset, const WrittenBytes& source, size_t source_offset, size_t bytes);

 private:
  size_t count(size_t offset, size_t bytes) const;

  size_t size_;
  size_t unwritten_;
  std::vector<uint64_t> bits_;
};

}  // namespace cuemu::checks
