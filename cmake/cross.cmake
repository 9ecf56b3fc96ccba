# Builds the portable modules for other platforms, inside this build: a nested one would cost every `scripts/run` a
# second look at the whole tree.

set(portable_folders libs/base libs/voxel libs/terrain libs/mesh libs/motion libs/protocol libs/assets libs/client)

set(cross_flags -std=c++20 -O2 -fno-exceptions -fvisibility=hidden -ffp-contract=off -DNDEBUG -DWH_EXPORTING
  -Wall -Wextra -Wno-missing-field-initializers)
set(wasm_compiler clang++-14 --target=wasm32-wasi -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext)
# With the stack first, overflowing it traps. Chunks of 64 KB live on it.
set(wasm_link_flags -mexec-model=reactor -Wl,--export=malloc,--export=free
  -Wl,--stack-first,-z,stack-size=1048576,--strip-all)
# Exporting by visibility would keep all of libc++, so the C headers' functions are named one by one.
file(GLOB c_headers CONFIGURE_DEPENDS sdk/include/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${c_headers})
foreach(header IN LISTS c_headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "wh_[a-z0-9_]+\\(" calls "${text}")
  list(TRANSFORM calls REPLACE "(.+)\\(" "-Wl,--export-if-defined=\\1")
  list(APPEND wasm_link_flags ${calls})
endforeach()
set(windows_compiler x86_64-w64-mingw32-g++-posix -march=x86-64-v2)
set(windows_link_flags -shared -static -s)

# The header-only libraries, without the rest of this machine's /usr/include.
set(cross_includes ${PROJECT_BINARY_DIR}/cross/include)
file(MAKE_DIRECTORY ${cross_includes})
foreach(header tl/expected.hpp tsl/robin_map.h boost/pfr.hpp)
  cmake_path(GET header PARENT_PATH library)
  find_path(${library}_include_folder ${header} REQUIRED)
  file(CREATE_LINK ${${library}_include_folder}/${library} ${cross_includes}/${library} SYMBOLIC)
endforeach()
list(APPEND cross_flags -isystem ${cross_includes} -iquote ${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/sdk/include)
foreach(folder IN LISTS portable_folders)
  list(APPEND cross_flags -I${PROJECT_SOURCE_DIR}/${folder}/include)
endforeach()

# Compiles the sources that the patterns match as one unit, which reads the standard headers once. Appends the object
# file to the named list. Patterns are relative to the project.
function(cross_compile platform name list_name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN sources "" includes)
  set(unit ${PROJECT_BINARY_DIR}/cross/${platform}/${name})
  file(CONFIGURE OUTPUT ${unit}.cpp CONTENT "${includes}")
  add_custom_command(OUTPUT ${unit}.o
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${${platform}_compiler} ${cross_flags}
      -MD -MF ${unit}.d -c ${unit}.cpp -o ${unit}.o
    DEPENDS ${unit}.cpp DEPFILE ${unit}.d COMMENT "Building ${name} for ${platform}" VERBATIM)
  set(${list_name} ${${list_name}} ${unit}.o PARENT_SCOPE)
endfunction()

# Declares a target that links the portable modules and the sources that the patterns match into `output`.
function(cross_program target platform output)
  set(objects ${${platform}_objects})
  cross_compile(${platform} ${target} objects ${ARGN})
  add_custom_command(OUTPUT ${output}
    COMMAND ${${platform}_compiler} -fno-exceptions ${${platform}_link_flags} ${objects} -o ${output}
    DEPENDS ${objects} COMMENT "Linking ${target}" VERBATIM)
  add_custom_target(${target} DEPENDS ${output})
  add_dependencies(${target} ${platform}_modules)
endfunction()

foreach(platform wasm windows)
  foreach(folder IN LISTS portable_folders)
    cmake_path(GET folder FILENAME module)
    cross_compile(${platform} ${module} ${platform}_objects ${folder}/src/*.cpp)
  endforeach()
  add_custom_target(${platform}_modules DEPENDS ${${platform}_objects})
endforeach()
