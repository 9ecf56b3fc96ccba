# A studio's project that takes the libraries from git.
cmake_minimum_required(VERSION 3.25)
project(fetched LANGUAGES C CXX)
include(FetchContent)
FetchContent_Declare(worldhold GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(worldhold)

add_executable(nearby ${worldhold_SOURCE_DIR}/libs/store/example/nearby.cpp)
target_link_libraries(nearby PRIVATE worldhold::store)
add_executable(watch ${worldhold_SOURCE_DIR}/sdk/examples/watch.c)
target_link_libraries(watch PRIVATE worldhold::sdk)
