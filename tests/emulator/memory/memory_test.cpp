#include "memory/memory.h"

#include <array>
#include <bit>

#include "unit.h"

using namespace cuemu::memory;

TEST(memory_is_capped_for_each_device) {
  Memory memory(1000);
  const AllocationRef first = memory.allocate(Kind::Device, 0, 600);
  EXPECT(memory.allocate(Kind::Device, 0, 401) == nullptr);
  EXPECT(memory.allocate(Kind::Device, 1, 1000) != nullptr);
  EXPECT(memory.allocate(Kind::Pinned, 0, 5000) != nullptr);
  memory.free(first->address);
  EXPECT_EQ(memory.used(0), 0);
}

TEST(a_stray_address_is_traced_to_its_allocation_even_once_freed) {
  Memory memory(1000);
  const AllocationRef first = memory.allocate(Kind::Device, 0, 100);
  const AllocationRef second = memory.allocate(Kind::Device, 0, 100);
  EXPECT_EQ(memory.find(first->address + 99)->id, first->id);
  EXPECT(memory.find(first->address + 100) == nullptr);
  EXPECT_EQ(memory.nearest(first->address + 100)->id, first->id);
  EXPECT_EQ(memory.nearest(second->address - 4)->id, second->id);
  EXPECT(memory.free(first->address + 1) == nullptr);
  memory.free(first->address);
  EXPECT(memory.nearest(first->address)->freed());
  EXPECT(memory.nearest(reinterpret_cast<uint64_t>(&memory)) == nullptr);
}

TEST(the_host_and_kernels_see_the_same_pinned_bytes) {
  Memory memory(0);
  const AllocationRef pinned = memory.allocate(Kind::Pinned, 0, 8);
  pinned->data[7] = std::byte{42};
  EXPECT_EQ(std::bit_cast<const std::byte*>(pinned->address)[7], std::byte{42});
}

TEST(host_memory_cannot_be_registered_twice) {
  Memory memory(0);
  std::array<char, 64> bytes{};
  EXPECT(memory.register_host(&bytes[16], 16, 0) != nullptr);
  EXPECT(memory.register_host(bytes.data(), 17, 0) == nullptr);
  EXPECT(memory.register_host(&bytes[32], 16, 0) != nullptr);
}

TEST(device_addresses_wrap_round_those_in_use) {
  Memory memory(size_t{1} << 32);
  const AllocationRef kept = memory.allocate(Kind::Device, 0, 16);
  for (int i = 0; i < 6000; ++i) {
    const AllocationRef large = memory.allocate(Kind::Device, 0, size_t{1} << 30);
    EXPECT(large != nullptr && !large->contains(kept->address));
    memory.free(large->address);
  }
}
