# Declares the static library worldhold::NAME from src/, and the program NAME_test from tests/.
# A module sees only the headers of what it lists, so an include against the layering does not compile.
function(worldhold_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE;TEST")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(worldhold_${name} STATIC ${sources})
  add_library(worldhold::${name} ALIAS worldhold_${name})
  target_include_directories(worldhold_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_compile_features(worldhold_${name} PUBLIC cxx_std_20)
  target_link_libraries(worldhold_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  if(WORLDHOLD_TESTS AND tests)
    worldhold_test(${name}_test SOURCES ${tests} LINK worldhold::${name} ${arg_PRIVATE} ${arg_TEST})
    target_include_directories(${name}_test PRIVATE src)
  endif()
endfunction()

# Declares a GoogleTest program.
function(worldhold_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} test_support GTest::gmock GTest::gtest_main)
  # Assertion macros take long to optimise, and the code under test is optimised on its own.
  target_compile_options(${name} PRIVATE -Og)
  include(GoogleTest)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()
