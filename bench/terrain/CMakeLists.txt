find_package(fmt REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
add_executable(terrain_bench main.cpp)
target_link_libraries(terrain_bench PRIVATE worldhold::sdk worldhold::world PkgConfig::zstd fmt::fmt)

add_executable(generate_bench generate.cpp)
target_link_libraries(generate_bench PRIVATE worldhold::terrain fmt::fmt)

# The same source, a lane at a time. Without SSE2 the compiler cannot vectorise it either.
file(GLOB generator_sources ${PROJECT_SOURCE_DIR}/libs/terrain/src/*.cpp)
add_library(scalar_terrain STATIC ${generator_sources})
target_include_directories(scalar_terrain PUBLIC ${PROJECT_SOURCE_DIR}/libs/terrain/include)
target_link_libraries(scalar_terrain PUBLIC worldhold::voxel)
target_compile_options(scalar_terrain PRIVATE -DWORLDHOLD_VECTOR_BYTES=4 -mno-sse2 -mno-mmx)
set_target_properties(scalar_terrain PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
add_executable(generate_scalar_bench generate.cpp)
target_link_libraries(generate_scalar_bench PRIVATE scalar_terrain fmt::fmt)

foreach(target terrain_bench generate_bench generate_scalar_bench)
  target_include_directories(${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/tests/support/include)
endforeach()
