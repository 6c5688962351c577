# cuemu: the launcher, and the library that it preloads. make/emulator.mk builds the same files.

set(emulator "${PROJECT_SOURCE_DIR}/Common/emulator")
set(emulator_lib "${PROJECT_BINARY_DIR}/lib/cuemu")
set(generated "${PROJECT_BINARY_DIR}/intermediate/emulator")
string(REGEX MATCH "^[0-9]+" cuda_major "${CMAKE_CUDA_COMPILER_VERSION}")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  message(STATUS "skipped cuemu: needs g++ 11 or later. Name one: CXX=g++-12")
  return()
endif()

# primer_emulator_part(TARGET OPTIMISATION MODULE...) gives the target those modules' sources.
function(primer_emulator_part target optimisation)
  foreach(module IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${emulator}/${module}/*.cpp")
    target_sources(${target} PRIVATE ${sources})
    # The files of a folder are compiled as one, but for the instruction families.
    list(FILTER sources EXCLUDE REGEX "/exec/instructions/[^/]*$")
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${module}_${group})
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE "${emulator}")
  target_include_directories(${target} SYSTEM PRIVATE "${toolkit_include}")
  # The emulator does a GPU's arithmetic to the bit, so the compiler may not fuse any of it.
  target_compile_options(${target} PRIVATE ${optimisation} -UNDEBUG -pthread -Wno-subobject-linkage
    -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
  target_link_options(${target} PRIVATE -pthread)
endfunction()

# Only what runs for each instruction is worth the wait for -O2.
add_library(cuemu_hot OBJECT)
primer_emulator_part(cuemu_hot "-O2;-ftree-vectorize" memory exec checks profile)
add_library(cuemu_core OBJECT)
primer_emulator_part(cuemu_core -O1 ptx device report)

file(MAKE_DIRECTORY "${generated}")
file(GLOB generator "${emulator}/api/generate.*" "${emulator}/api/*.txt")
add_custom_command(OUTPUT "${generated}/stubs.cpp" DEPENDS ${generator} VERBATIM
  COMMAND sh "${emulator}/api/generate.sh" "${toolkit_include}" "${CMAKE_CXX_COMPILER}"
    > "${generated}/stubs.cpp")

add_library(cuemu_library SHARED "${generated}/stubs.cpp")
primer_emulator_part(cuemu_library -O1 api)
target_link_libraries(cuemu_library PRIVATE cuemu_hot cuemu_core ${CMAKE_DL_LIBS})
target_link_options(cuemu_library PRIVATE
  LINKER:-Bsymbolic "LINKER:--version-script=${emulator}/api/exports.map")
set_target_properties(cuemu_library PROPERTIES OUTPUT_NAME cuemu CXX_VISIBILITY_PRESET default
  LINK_DEPENDS "${emulator}/api/exports.map" LIBRARY_OUTPUT_DIRECTORY "$<1:${emulator_lib}>")

# Two empty libraries lend libcuemu.so the names under which programs ask for NVIDIA's.
file(CONFIGURE OUTPUT "${generated}/empty.cpp" CONTENT "")
file(CONFIGURE OUTPUT "${generated}/runtime.map" CONTENT "libcudart.so.${cuda_major} { };")
function(primer_add_front target soname)
  add_library(${target} SHARED "${generated}/empty.cpp")
  target_link_libraries(${target} PRIVATE cuemu_library)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed,-soname,${soname} ${ARGN})
  set_target_properties(${target} PROPERTIES NO_SONAME ON INSTALL_RPATH "$ORIGIN"
    BUILD_WITH_INSTALL_RPATH ON LIBRARY_OUTPUT_DIRECTORY "$<1:${emulator_lib}>")
endfunction()
primer_add_front(cuemu-runtime libcudart.so.${cuda_major}
  "LINKER:--version-script=${generated}/runtime.map")
primer_add_front(cuemu-driver libcuda.so.1)

configure_file("${PROJECT_SOURCE_DIR}/Common/helper.h" "${emulator_lib}/include/helper.h" COPYONLY)
file(CREATE_LINK libcuemu-driver.so "${emulator_lib}/libcuda.so" SYMBOLIC)

add_executable(cuemu "${emulator}/device/settings.cpp")
add_executable(CudaPrimer::cuemu ALIAS cuemu)
primer_emulator_part(cuemu -O1 launcher)
target_compile_definitions(cuemu PRIVATE CUEMU_CUDA_MAJOR=${cuda_major}
  "CUEMU_NVCC=\"${CMAKE_CUDA_COMPILER}\"" "CUEMU_VERSION=\"${PROJECT_VERSION}\"")
add_dependencies(cuemu cuemu-runtime cuemu-driver)
