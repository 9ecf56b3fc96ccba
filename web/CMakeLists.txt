# The page that the server serves, built into the program, and the npm package.

# Declares a target that installs the npm packages of a folder.
function(npm_packages target folder)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.stamp)
  add_custom_command(OUTPUT ${stamp}
    COMMAND bash -euc "source scripts/common.sh && install_npm_packages \"$0\"" ${folder}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${folder}/package-lock.json WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} USES_TERMINAL VERBATIM)
  add_custom_target(${target} DEPENDS ${stamp})
endfunction()
npm_packages(web_packages ${CMAKE_CURRENT_SOURCE_DIR})
npm_packages(tooling_packages ${PROJECT_SOURCE_DIR})

set(wasm ${PROJECT_BINARY_DIR}/sdk/worldhold.wasm)
set(esbuild ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.bin/esbuild
  --bundle --format=esm --target=es2022 --log-level=warning --alias:worldhold.wasm=${wasm} --loader:.wasm=binary)
file(GLOB_RECURSE sdk_sources CONFIGURE_DEPENDS sdk/*.ts)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS client/* console/*)

set(page ${CMAKE_CURRENT_BINARY_DIR}/page)
set(page_names index.html icon.svg style.css main.js mesh-worker.js console.html console.css console.js)
list(TRANSFORM page_names PREPEND ${page}/ OUTPUT_VARIABLE page_files)
list(TRANSFORM page_files APPEND .gz OUTPUT_VARIABLE compressed_files)
add_custom_command(OUTPUT ${page_files} ${compressed_files}
  COMMAND ${esbuild} --minify --outdir=${page} --entry-names=[name] --loader:.html=copy --loader:.svg=copy
    client/index.html client/icon.svg client/style.css client/main.ts sdk/mesh-worker.ts
    console/console.html console/console.css console/console.ts
  COMMAND gzip --best --keep --force --no-name ${page_files}
  DEPENDS ${sdk_sources} ${page_sources} ${wasm} sdk_wasm web_packages package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Bundling the browser client" VERBATIM)

# The assembler reads the files, which is far quicker than compiling them as arrays.
set(embedded "")
foreach(file IN LISTS page_files)
  cmake_path(GET file FILENAME name)
  string(APPEND embedded ".asciz \"${name}\"\n")
  foreach(form ${file} ${file}.gz)
    string(APPEND embedded ".long 2f - 1f\n1: .incbin \"${form}\"\n2:\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT files.s CONTENT [[
.section .note.GNU-stack, "", @progbits
.section .rodata
.globl worldhold_page_files
worldhold_page_files:
${embedded}.byte 0
]])
set(object ${CMAKE_CURRENT_BINARY_DIR}/files.o)
add_custom_command(OUTPUT ${object} COMMAND ${CMAKE_CXX_COMPILER} -c files.s -o ${object}
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/files.s ${compressed_files} VERBATIM)
find_package(fmt REQUIRED)
add_library(worldhold_web STATIC serve/page_routes.cpp ${object})
add_library(worldhold::web ALIAS worldhold_web)
target_include_directories(worldhold_web PUBLIC serve/include)
target_link_libraries(worldhold_web PUBLIC worldhold::net PRIVATE fmt::fmt)

set(package ${CMAKE_CURRENT_BINARY_DIR}/package)
set(tarball ${CMAKE_CURRENT_BINARY_DIR}/worldhold-${PROJECT_VERSION}.tgz)
add_custom_command(OUTPUT ${tarball}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${package}
  COMMAND ${esbuild} --outdir=${package}/dist sdk/index.ts sdk/mesh-worker.ts
  COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/tsc --project sdk --emitDeclarationOnly --outDir ${package}/dist
  COMMAND ${CMAKE_COMMAND} -E copy package.json ${package}
  COMMAND npm pack --silent --pack-destination ${CMAKE_CURRENT_BINARY_DIR} ${package}
  DEPENDS ${sdk_sources} ${wasm} sdk_wasm web_packages tooling_packages package.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Packing the npm package" VERBATIM)
add_custom_target(web_package DEPENDS ${tarball})
