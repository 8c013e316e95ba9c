# The libraries, for find_package, FetchContent and add_subdirectory. Autotools is the main build:
# it also makes the tool and the tests, and its local.am files are where sources are listed.
cmake_minimum_required(VERSION 3.16...3.25)

file(STRINGS configure.ac ac_init REGEX "^AC_INIT")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${ac_init}")
project(tcbmap VERSION ${version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(TCBMAP_INSTALL "Install the libraries, the headers and the package files" ${is_top_level})
option(TCBMAP_MMAP "Map files instead of reading them" ON)
option(TCBMAP_OPENSSL "Build tcbmap::crypto if OpenSSL 3 is found" ON)

if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(CheckCCompilerFlag)
include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_path(TCBMAP_XXHASH_DIR xxhash.h DOC "The folder that holds xxhash.h")
if(NOT TCBMAP_XXHASH_DIR)
    message(FATAL_ERROR "tcbmap needs xxhash.h: install it, or set TCBMAP_XXHASH_DIR to its folder")
endif()

# Sets `sources` to the C files that the folders' local.am files list.
file(GLOB fragments CONFIGURE_DEPENDS lib/*/local.am)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fragments})
set(sources)
foreach(fragment IN LISTS fragments)
    file(READ "${fragment}" text)
    string(REGEX MATCHALL "\tlib/[a-z0-9_/]+\\.c" listed "${text}")
    list(TRANSFORM listed STRIP)
    list(APPEND sources ${listed})
endforeach()
set(crypto_sources ${sources})
list(FILTER sources EXCLUDE REGEX "^lib/crypto/")
list(FILTER crypto_sources INCLUDE REGEX "^lib/crypto/")

function(tcbmap_add_library target exported_name)
    add_library(${target} ${ARGN})
    add_library(tcbmap::${exported_name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${exported_name}
        C_STANDARD 11
        C_VISIBILITY_PRESET hidden
        POSITION_INDEPENDENT_CODE ON
        UNITY_BUILD OFF
        SOVERSION 1)
    target_include_directories(${target} PUBLIC
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
        "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
    target_compile_definitions(${target} PRIVATE _DEFAULT_SOURCE _FILE_OFFSET_BITS=64)
    if(BUILD_SHARED_LIBS AND WIN32)
        # The name that DllImport and the MSVC build use.
        set_target_properties(${target} PROPERTIES PREFIX "")
        target_compile_definitions(${target} PRIVATE "TCB_API=__declspec(dllexport)")
    elseif(BUILD_SHARED_LIBS AND CMAKE_SYSTEM_NAME MATCHES "Linux|Android|BSD")
        target_link_options(${target} PRIVATE
            "LINKER:--version-script=${PROJECT_SOURCE_DIR}/lib/exports.map")
    endif()
    if(TCBMAP_INSTALL)
        install(TARGETS ${target} EXPORT tcbmap)
    endif()
endfunction()

tcbmap_add_library(tcbmap tcbmap ${sources})
target_include_directories(tcbmap PRIVATE lib)
target_include_directories(tcbmap SYSTEM PRIVATE "${TCBMAP_XXHASH_DIR}")
target_link_libraries(tcbmap PRIVATE Threads::Threads)
if(NOT TCBMAP_MMAP)
    target_compile_definitions(tcbmap PRIVATE TCB_NO_MMAP)
endif()
if(MSVC)
    target_compile_definitions(tcbmap PRIVATE _CRT_SECURE_NO_WARNINGS)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL "MSVC")
    target_compile_options(tcbmap PRIVATE /utf-8 /experimental:c11atomics)
elseif(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # lib/os/platform.h says why the AVX2 kernels need this.
    check_c_compiler_flag(-Wa,-muse-unaligned-vector-move TCBMAP_UNALIGNED_VECTOR_MOVES)
    if(TCBMAP_UNALIGNED_VECTOR_MOVES)
        target_compile_options(tcbmap PRIVATE -Wa,-muse-unaligned-vector-move)
        target_compile_definitions(tcbmap PRIVATE TCB_UNALIGNED_VECTOR_MOVES)
    endif()
endif()

set(dependencies "find_dependency(Threads)\n")
if(TCBMAP_OPENSSL)
    find_package(OpenSSL 3 QUIET COMPONENTS Crypto)
    if(OPENSSL_FOUND)
        tcbmap_add_library(tcbmap-crypto crypto ${crypto_sources})
        target_link_libraries(tcbmap-crypto PUBLIC tcbmap PRIVATE OpenSSL::Crypto)
        if(NOT BUILD_SHARED_LIBS)
            string(APPEND dependencies "find_package(OpenSSL 3 QUIET COMPONENTS Crypto)\n")
        endif()
    endif()
endif()

if(TCBMAP_INSTALL)
    set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/tcbmap")
    file(WRITE "${PROJECT_BINARY_DIR}/tcbmap-config.cmake"
        "include(CMakeFindDependencyMacro)\n${dependencies}"
        "include(\"\${CMAKE_CURRENT_LIST_DIR}/tcbmap-targets.cmake\")\n")
    set(PACKAGE_VERSION ${PROJECT_VERSION})
    configure_file(cmake/tcbmap-config-version.cmake.in tcbmap-config-version.cmake @ONLY)
    install(EXPORT tcbmap NAMESPACE tcbmap:: FILE tcbmap-targets.cmake DESTINATION "${package_dir}")
    install(FILES "${PROJECT_BINARY_DIR}/tcbmap-config.cmake"
        "${PROJECT_BINARY_DIR}/tcbmap-config-version.cmake" DESTINATION "${package_dir}")
    install(DIRECTORY include/ TYPE INCLUDE)
endif()
