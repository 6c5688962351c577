// What textures give for each shape, format, filter and address mode; and surfaces.
#include <cuda_fp16.h>

#include <string>
#include <type_traits>

#include "device_array.h"

constexpr int kSamples = 128;
constexpr const char* kModes[] = {"wrap", "clamp", "mirror", "border"};

enum class Shape : unsigned char { Line, Plane, Volume, Lines, Planes };

Random draw;

__global__ void sample(cudaTextureObject_t texture, Shape shape, const float3* at, float4* out) {
  const auto [x, y, z] = at[threadIdx.x];
  const int layer = static_cast<int>(threadIdx.x % 5) - 1;
  float4& texel = out[threadIdx.x];
  if (shape == Shape::Line) texel = tex1D<float4>(texture, x);
  if (shape == Shape::Plane) texel = tex2D<float4>(texture, x, y);
  if (shape == Shape::Volume) texel = tex3D<float4>(texture, x, y, z);
  if (shape == Shape::Lines) texel = tex1DLayered<float4>(texture, x, layer);
  if (shape == Shape::Planes) texel = tex2DLayered<float4>(texture, x, y, layer);
}

template <class T>
__global__ void fetch(cudaTextureObject_t texture, T* out) {
  out[threadIdx.x] = tex1Dfetch<T>(texture, static_cast<int>(threadIdx.x) - 3);
}

template <class T>
void show(const std::string& title, const DeviceArray<T>& out) {
  std::printf("%-52s %08x\n", title.c_str(), digest(out.read()));
}

// Small whole numbers, so that no sum of them is rounded.
template <class T>
std::vector<T> texels(size_t count) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<int>(draw() % 256) - 128);
  return values;
}

template <class T>
cudaResourceDesc array_of(cudaChannelFormatDesc format, cudaExtent size, unsigned flags = 0) {
  const size_t row = size.width * (format.x + format.y + format.z + format.w) / 8;
  const cudaExtent whole = {size.width, size.height ? size.height : 1, size.depth ? size.depth : 1};
  std::vector<T> values = texels<T>(row / sizeof(T) * whole.height * whole.depth);
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  cudaMalloc3DArray(&resource.res.array.array, &format, size, flags);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {values.data(), row, size.width, whole.height};
  copy.dstArray = resource.res.array.array;
  copy.extent = whole;
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  return resource;
}

cudaTextureDesc addressed(cudaTextureAddressMode x_and_z, cudaTextureAddressMode y) {
  cudaTextureDesc sampling = {};
  sampling.addressMode[0] = sampling.addressMode[2] = x_and_z;
  sampling.addressMode[1] = y;
  return sampling;
}

// The coordinates are multiples of 1 / steps, and reach well outside the texture.
void show_samples(const std::string& title, const cudaResourceDesc& resource, Shape shape,
                  const cudaTextureDesc& sampling, int steps) {
  const int reach = sampling.normalizedCoords ? 1 : 3;
  const auto coordinate = [&] {
    const int step = static_cast<int>(draw() % (3 * reach * steps + 1)) - reach * steps;
    return static_cast<float>(step) / static_cast<float>(steps);
  };
  std::vector<float3> places(kSamples);
  for (float3& place : places) place = {coordinate(), coordinate(), coordinate()};
  const DeviceArray<float3> at(places);
  const DeviceArray<float4> out(kSamples);
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  sample<<<1, kSamples>>>(texture, shape, at.data(), out.data());
  show(title, out);
  cudaDestroyTextureObject(texture);
}

void show_each_mode(const std::string& title, const cudaResourceDesc& resource, Shape shape) {
  for (int choice = 0; choice < 16; ++choice) {
    const auto mode = static_cast<cudaTextureAddressMode>(choice % 4);
    const auto next = static_cast<cudaTextureAddressMode>((choice + 1) % 4);
    cudaTextureDesc sampling = addressed(mode, next);
    sampling.normalizedCoords = choice / 4 % 2;
    sampling.filterMode = choice < 8 ? cudaFilterModePoint : cudaFilterModeLinear;
    sampling.borderColor[0] = 300;
    show_samples(title + (choice < 8 ? ", point, " : ", linear, ") + kModes[mode] +
                     (sampling.normalizedCoords ? ", normalized" : ""),
                 resource, shape, sampling, 4096);
  }
}

void shapes() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  const auto show_array = [&](const char* title, Shape shape, cudaExtent size, unsigned flags) {
    const cudaResourceDesc resource = array_of<float>(format, size, flags);
    show_each_mode(title, resource, shape);
    cudaFreeArray(resource.res.array.array);
  };
  show_array("1D", Shape::Line, {5, 0, 0}, 0);
  show_array("2D", Shape::Plane, {5, 3, 0}, 0);
  show_array("3D", Shape::Volume, {5, 3, 4}, 0);
  show_array("1D layers", Shape::Lines, {5, 0, 3}, cudaArrayLayered);
  show_array("2D layers", Shape::Planes, {5, 4, 3}, cudaArrayLayered);

  const DeviceArray<float> rows(texels<float>(24));
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {rows.data(), format, 5, 3, 32};
  show_each_mode("pitched", resource, Shape::Plane);
}

template <class T>
void show_format(const std::string& title, cudaChannelFormatDesc format) {
  const cudaResourceDesc resource = array_of<T>(format, {5, 4, 0});
  cudaTextureDesc sampling = addressed(cudaAddressModeClamp, cudaAddressModeBorder);
  show_samples(title, resource, Shape::Plane, sampling, 4);
  const bool real = format.f == cudaChannelFormatKindFloat;
  if (!real && sizeof(T) < 4) {
    sampling.readMode = cudaReadModeNormalizedFloat;
    sampling.borderColor[0] = 1;
    show_samples(title + " as fractions", resource, Shape::Plane, sampling, 4);
  }
  // cuemu may filter signed bytes to the next multiple of 1 / 32767.
  if (real || (sizeof(T) < 4 && !std::is_same_v<T, signed char>)) {
    sampling.filterMode = cudaFilterModeLinear;
    show_samples(title + ", linear", resource, Shape::Plane, sampling, 16);
  }
  cudaFreeArray(resource.res.array.array);
}

void formats() {
  show_format<unsigned char>("uchar", cudaCreateChannelDesc<unsigned char>());
  show_format<unsigned char>("uchar4", cudaCreateChannelDesc<uchar4>());
  show_format<signed char>("char2", cudaCreateChannelDesc<char2>());
  show_format<unsigned short>("ushort", cudaCreateChannelDesc<unsigned short>());
  show_format<short>("short4", cudaCreateChannelDesc<short4>());
  show_format<int>("int2", cudaCreateChannelDesc<int2>());
  show_format<unsigned>("uint", cudaCreateChannelDesc<unsigned>());
  show_format<__half>("half2", cudaCreateChannelDescHalf2());
  show_format<float>("float4", cudaCreateChannelDesc<float4>());
}

template <class Texel, class Part>
void show_fetches(const char* title, cudaTextureAddressMode mode) {
  const DeviceArray<Part> values(texels<Part>(40 * sizeof(Texel) / sizeof(Part)));
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {values.data(), cudaCreateChannelDesc<Texel>(), 37 * sizeof(Texel)};
  const cudaTextureDesc sampling = addressed(mode, mode);
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  const DeviceArray<Texel> out(48);
  fetch<<<1, 48>>>(texture, out.data());
  show(std::string("fetches of ") + title + ", " + kModes[mode], out);
  cudaDestroyTextureObject(texture);
}

// Some threads fall outside the surfaces, on each side.
__global__ void shift(cudaSurfaceObject_t plane, cudaSurfaceObject_t volume, int4* out) {
  const int x = static_cast<int>(threadIdx.x % 8) - 1;
  const int y = static_cast<int>(threadIdx.x / 8) - 1;
  const auto pixel = surf2Dread<uchar4>(plane, 4 * x, y, cudaBoundaryModeClamp);
  const auto voxel = surf3Dread<int2>(volume, 8 * x, y, 1, cudaBoundaryModeZero);
  __syncthreads();
  surf2Dwrite(voxel.x, plane, 4 * (x + 1), y, cudaBoundaryModeZero);
  if (x == 1 && y == 1) surf3Dwrite(int2{7, 8}, volume, 8, 2, 0);
  out[threadIdx.x] = {pixel.x, pixel.w, voxel.x, voxel.y};
}

void surfaces() {
  const cudaResourceDesc resources[] = {
      array_of<unsigned char>(cudaCreateChannelDesc<uchar4>(), {5, 4, 0},
                              cudaArraySurfaceLoadStore),
      array_of<int>(cudaCreateChannelDesc<int2>(), {5, 3, 2}, cudaArraySurfaceLoadStore)};
  cudaSurfaceObject_t objects[2] = {};
  for (int i = 0; i < 2; ++i) cudaCreateSurfaceObject(&objects[i], &resources[i]);
  const DeviceArray<int4> out(48);
  shift<<<1, 48>>>(objects[0], objects[1], out.data());
  show("reads of surfaces", out);
  for (const cudaResourceDesc& resource : resources) {
    const DeviceArray<int> rows(15);
    cudaMemcpy2DFromArray(rows.data(), 20, resource.res.array.array, 0, 0, 20, 3,
                          cudaMemcpyDeviceToDevice);
    show("writes to a surface", rows);
    cudaFreeArray(resource.res.array.array);
  }
  for (const cudaSurfaceObject_t object : objects) cudaDestroySurfaceObject(object);
}

int main() {
  shapes();
  formats();
  show_fetches<float, float>("float", cudaAddressModeWrap);
  show_fetches<float, float>("float", cudaAddressModeClamp);
  show_fetches<int2, int>("int2", cudaAddressModeMirror);
  show_fetches<uchar4, unsigned char>("uchar4", cudaAddressModeBorder);
  show_fetches<short, short>("short", cudaAddressModeClamp);
  surfaces();
}
