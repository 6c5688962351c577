#include "device/error.h"

namespace cuemu::device {

void fail(cudaError_t code) { throw Error(code); }

}  // namespace cuemu::device
