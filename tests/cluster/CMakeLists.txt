add_test(NAME Cluster.faults COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults)
set_tests_properties(Cluster.faults PROPERTIES
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin;PATH=path_list_append:/usr/sbin"
  SKIP_RETURN_CODE 77 TIMEOUT 900)
