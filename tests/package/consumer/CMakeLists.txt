# A user's project. It fetches TCBMAP_FETCH, adds the folder TCBMAP_SOURCE, or finds an installation.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES CXX)

if(TCBMAP_FETCH)
    include(FetchContent)
    FetchContent_Declare(tcbmap SOURCE_DIR "${TCBMAP_FETCH}")
    FetchContent_MakeAvailable(tcbmap)
elseif(TCBMAP_SOURCE)
    add_subdirectory("${TCBMAP_SOURCE}" _deps/tcbmap-build)
else()
    find_package(tcbmap 0.2 REQUIRED)
endif()

add_executable(consumer "${MAIN}")
set_source_files_properties("${MAIN}" PROPERTIES LANGUAGE CXX)
target_compile_features(consumer PRIVATE cxx_std_17)
target_link_libraries(consumer PRIVATE tcbmap::tcbmap ${MORE_LIBRARIES})
