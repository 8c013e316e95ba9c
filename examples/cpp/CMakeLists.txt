# A game whose build makes its pack and its accessors again whenever the content changes.
cmake_minimum_required(VERSION 3.16)
project(game LANGUAGES CXX)

find_package(tcbmap 0.2 REQUIRED)
find_program(TCB tcb REQUIRED)

get_filename_component(content ../content ABSOLUTE)
file(GLOB content_files CONFIGURE_DEPENDS "${content}/*")
add_custom_command(
    OUTPUT game.pack game_data.hpp
    COMMAND "${TCB}" import "${content}" game.pack
    COMMAND "${TCB}" gen game.pack --lang cpp --name game > game_data.hpp
    DEPENDS ${content_files} "${content}") # the folder changes when a file is removed

add_executable(game game.cpp game_data.hpp)
target_compile_features(game PRIVATE cxx_std_17)
target_include_directories(game PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(game PRIVATE tcbmap::tcbmap)
