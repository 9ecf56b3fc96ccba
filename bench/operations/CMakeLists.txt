find_package(fmt REQUIRED)
add_executable(operations_bench main.cpp peer.cpp)
target_include_directories(operations_bench PRIVATE .. ${PROJECT_SOURCE_DIR}/tests/support/include)
target_link_libraries(operations_bench PRIVATE worldhold::sql worldhold::world fmt::fmt Threads::Threads)
