find_package(fmt REQUIRED)
add_executable(cluster_bench edits.cpp)
target_include_directories(cluster_bench PRIVATE .. ${PROJECT_SOURCE_DIR}/tests/support/include)
target_link_libraries(cluster_bench PRIVATE worldhold::world fmt::fmt Threads::Threads)
