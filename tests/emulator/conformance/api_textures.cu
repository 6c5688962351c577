// Arrays, copies to and from them, and the making of texture and surface objects.
#include <numeric>

#include "show.h"

// Textbooks still use cudaMemcpyToArray.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

const cudaChannelFormatDesc kInt = {32, 0, 0, 0, cudaChannelFormatKindSigned};
const cudaChannelFormatDesc kFloat = {32, 0, 0, 0, cudaChannelFormatKindFloat};
constexpr cudaMemcpyKind kUp = cudaMemcpyHostToDevice;
constexpr cudaMemcpyKind kDown = cudaMemcpyDeviceToHost;

cudaError_t make_array(cudaChannelFormatDesc format, cudaExtent size, unsigned flags = 0) {
  cudaArray_t array = nullptr;
  const cudaError_t status = cudaMalloc3DArray(&array, &format, size, flags);
  cudaFreeArray(array);
  return status;
}

void limits() {
  cudaDeviceProp device = {};
  cudaGetDeviceProperties(&device, 0);
  for (const int* sides : {device.maxTexture2DLinear, device.maxTexture3DAlt, device.maxSurface3D,
                           device.maxSurface2DLayered}) {
    std::printf("%d x %d x %d\n", sides[0], sides[1], sides[2]);
  }
  for (const int* sides : {device.maxSurface2D, device.maxSurface1DLayered}) {
    std::printf("%d x %d\n", sides[0], sides[1]);
  }
  VALUE(device.maxSurface1D);
  int width = 0;
  cudaDeviceGetAttribute(&width, cudaDevAttrMaxTexture1DLinearWidth, 0);
  VALUE(width);
}

void arrays() {
  SHOW(make_array(kInt, {0, 0, 0}));
  SHOW(make_array(kInt, {0, 4, 0}));
  SHOW(make_array(kInt, {4, 0, 4}));
  SHOW(make_array(kInt, {4, 4, 0}, cudaArrayLayered));
  SHOW(make_array(kInt, {4, 4, 0}, 1 << 20));
  SHOW(make_array(kInt, {131072, 0, 0}));
  SHOW(make_array(kInt, {131073, 0, 0}));
  SHOW(make_array(kInt, {1, 65537, 0}));
  SHOW(make_array(kInt, {1, 1, 32768}));
  SHOW(make_array(kInt, {1, 1, 32769}));
  SHOW(make_array(kInt, {1, 1, 2049}, cudaArrayLayered));
  SHOW(make_array({32, 32, 32, 0, cudaChannelFormatKindFloat}, {4, 4, 0}));
  SHOW(make_array({8, 16, 0, 0, cudaChannelFormatKindSigned}, {4, 4, 0}));
  SHOW(make_array({8, 0, 0, 0, cudaChannelFormatKindFloat}, {4, 4, 0}));
  SHOW(make_array({64, 0, 0, 0, cudaChannelFormatKindFloat}, {4, 4, 0}));
  SHOW(make_array(cudaCreateChannelDesc<double>(), {4, 4, 0}));

  cudaArray_t array = nullptr;
  cudaChannelFormatDesc format = {};
  cudaExtent size = {};
  unsigned flags = 0;
  SHOW(cudaMallocArray(&array, nullptr, 4));
  SHOW(cudaMallocArray(&array, &kFloat, 7, 0, cudaArraySurfaceLoadStore));
  SHOW(cudaArrayGetInfo(&format, &size, &flags, array));
  std::printf("%d bits, %zu x %zu x %zu, flags %u\n", format.x, size.width, size.height, size.depth,
              flags);
  SHOW(cudaGetChannelDesc(&format, array));
  VALUE(format.f);
  SHOW(cudaFreeArray(array));
  SHOW(cudaFreeArray(nullptr));
}

void show_contents(cudaArray_t array) {
  int values[12] = {};
  cudaMemcpy2DFromArray(values, 16, array, 0, 0, 16, 3, kDown);
  for (const int value : values) std::printf(" %d", value);
  std::printf("\n");
}

void copies() {
  int host[32];
  std::iota(host, host + 32, 0);
  cudaArray_t array = nullptr;
  cudaArray_t other = nullptr;
  cudaMallocArray(&array, &kInt, 4, 3);
  cudaMallocArray(&other, &kInt, 4, 3);
  SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 20, 16, 3, kUp));
  SHOW(cudaMemcpy2DToArrayAsync(array, 4, 1, host + 20, 8, 8, 2, cudaMemcpyDefault));
  show_contents(array);
  SHOW(cudaMemcpy2DToArray(array, 4, 0, host, 16, 16, 1, kUp));
  SHOW(cudaMemcpy2DToArray(array, 0, 1, host, 16, 16, 3, kUp));
  SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 3, kUp));
  SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 3, kDown));
  SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 0, 0, kUp));
  SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, host, 16, 16, 3, kUp));
  SHOW(cudaMemcpy2DFromArray(host, 16, array, 0, 0, 16, 3, kUp));
  SHOW(cudaMemcpyToArray(other, 0, 0, host, 48, kUp));
  SHOW(cudaMemcpyToArray(other, 8, 0, host + 20, 28, kUp));
  SHOW(cudaMemcpy2DArrayToArray(other, 0, 2, array, 4, 1, 8, 1));
  show_contents(other);
  SHOW(cudaMemcpyFromArray(host, other, 4, 1, 20, kDown));
  VALUE(host[4]);

  cudaMemcpy3DParms copy = {};
  copy.srcArray = array;
  copy.srcPos = {1, 1, 0};
  copy.dstArray = other;
  copy.dstPos = {2, 0, 0};
  copy.extent = {2, 2, 1};
  copy.kind = cudaMemcpyDeviceToDevice;
  SHOW(cudaMemcpy3D(&copy));
  show_contents(other);
  copy.extent.width = 3;
  SHOW(cudaMemcpy3D(&copy));
  copy.extent.width = 2;
  copy.srcPtr = {host, 16, 4, 3};
  SHOW(cudaMemcpy3D(&copy));
  // Last, as a GPU copies the rows that fit before it fails.
  SHOW(cudaMemcpyToArray(other, 0, 0, host, 52, kUp));
  cudaFreeArray(array);
  cudaFreeArray(other);
}

cudaError_t make_texture(const cudaResourceDesc& resource, const cudaTextureDesc& sampling = {}) {
  cudaTextureObject_t texture = 0;
  const cudaError_t status = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  if (status == cudaSuccess) cudaDestroyTextureObject(texture);
  return status;
}

cudaResourceDesc linear(void* start, size_t bytes, cudaChannelFormatDesc format = kFloat) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {start, format, bytes};
  return resource;
}

cudaResourceDesc pitched(void* start, size_t width, size_t height, size_t pitch,
                         cudaChannelFormatDesc format = kFloat) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {start, format, width, height, pitch};
  return resource;
}

void objects() {
  char* device = nullptr;
  alignas(512) static char host[512];
  cudaMalloc(&device, 4096);
  cudaTextureDesc filtered = {};
  filtered.filterMode = cudaFilterModeLinear;
  cudaTextureDesc fractions = {};
  fractions.readMode = cudaReadModeNormalizedFloat;
  SHOW(make_texture(linear(device + 512, 512)));
  SHOW(make_texture(linear(device + 4, 512)));
  SHOW(make_texture(linear(device + 256, 512)));
  SHOW(make_texture(linear(device, 0)));
  SHOW(make_texture(linear(device, 8192)));
  SHOW(make_texture(linear(nullptr, 512)));
  SHOW(make_texture(linear(host, 512)));
  SHOW(make_texture(linear(device, 512, {})));
  SHOW(make_texture(linear(device, 512), filtered));
  SHOW(make_texture(linear(device, 512), fractions));
  SHOW(make_texture(pitched(device, 5, 4, 32)));
  SHOW(make_texture(pitched(device, 5, 4, 20)));
  SHOW(make_texture(pitched(device, 9, 4, 32)));
  SHOW(make_texture(pitched(device, 0, 4, 32)));
  SHOW(make_texture(pitched(device + 32, 5, 4, 32)));
  SHOW(make_texture(pitched(device, 5, 4, 32, kInt), filtered));
  SHOW(make_texture(pitched(device, 5, 4, 32, kInt), fractions));
  SHOW(make_texture(pitched(device, 5, 4, 32, cudaCreateChannelDesc<char>()), filtered));
  SHOW(make_texture({}));

  cudaResourceDesc resource = linear(device, 512);
  cudaTextureDesc sampling = {};
  sampling.addressMode[0] = cudaAddressModeClamp;
  cudaTextureObject_t texture = 0;
  SHOW(cudaCreateTextureObject(&texture, &resource, nullptr, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  resource = {};
  sampling = {};
  SHOW(cudaGetTextureObjectResourceDesc(&resource, texture));
  VALUE(resource.res.linear.sizeInBytes);
  SHOW(cudaGetTextureObjectTextureDesc(&sampling, texture));
  VALUE(sampling.addressMode[0]);
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaDestroyTextureObject(0));

  cudaSurfaceObject_t surface = 0;
  SHOW(cudaCreateSurfaceObject(&surface, &resource));
  resource.resType = cudaResourceTypeArray;
  cudaMallocArray(&resource.res.array.array, &kInt, 4, 3);
  SHOW(cudaCreateSurfaceObject(&surface, &resource));
  SHOW(cudaDestroySurfaceObject(surface));
  cudaFreeArray(resource.res.array.array);
  cudaFree(device);
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  limits();
  arrays();
  copies();
  objects();
}
