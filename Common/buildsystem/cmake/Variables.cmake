# The Makefile's variables. Each comes from -D or from the environment, and is then remembered.

function(primer_variable name help)
  set(${name} "$ENV{${name}}" CACHE STRING "${help}")
  # A later configuration with another value in its environment means the user's mind has changed.
  if(DEFINED primer_seen_${name} AND DEFINED ENV{${name}}
     AND NOT "$ENV{${name}}" STREQUAL "${primer_seen_${name}}")
    set(${name} "$ENV{${name}}" CACHE STRING "${help}" FORCE)
  endif()
  set(primer_seen_${name} "$ENV{${name}}" CACHE INTERNAL "")
endfunction()

primer_variable(CUDA_PATH "The toolkit: the folder that holds bin/nvcc")
primer_variable(HOST_COMPILER "nvcc's -ccbin")
primer_variable(SMS "The GPUs to build for, such as: 80 90 120")
primer_variable(EXTRA_NVCCFLAGS "Last on every nvcc line: compile, PTX and link")
primer_variable(EXTRA_CCFLAGS "Each word goes to the host compiler")
primer_variable(EXTRA_LDFLAGS "Each word goes to the linker")
primer_variable(EMULATE "1: CTest uses the emulator. 0: never. Empty: where no GPU works")

# The user's flags for nvcc, as text for a command line.
string(REGEX REPLACE "([^ ]+)" "-Xcompiler \\1" user_compile_flags "${EXTRA_CCFLAGS}")
string(REGEX REPLACE "([^ ]+)" "-Xlinker \\1" user_link_flags "${EXTRA_LDFLAGS}")
string(STRIP "${user_compile_flags} ${EXTRA_NVCCFLAGS}" user_compile_flags)
string(STRIP "${user_link_flags} ${user_compile_flags}" user_link_flags)

# primer_folders_in(OUT -L): the folders that the user's flags name with that option.
function(primer_folders_in out option)
  string(REGEX REPLACE "(^| )${option} +" " ${option}" flags "${EXTRA_LDFLAGS} ${EXTRA_NVCCFLAGS}")
  separate_arguments(folders NATIVE_COMMAND "${flags}")
  list(FILTER folders INCLUDE REGEX "^${option}")
  list(TRANSFORM folders REPLACE "^${option}" "")
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()
primer_folders_in(user_include_folders -I)
primer_folders_in(user_library_folders -L)

if(PROJECT_IS_TOP_LEVEL)
  if(PROJECT_SOURCE_DIR STREQUAL PROJECT_BINARY_DIR)
    message(FATAL_ERROR "Building here would overwrite the Makefile. Remove CMakeCache.txt and "
      "CMakeFiles, then name a folder: cmake -S . -B build-cmake")
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
  endif()
endif()
