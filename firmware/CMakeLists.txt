cmake_minimum_required(VERSION 3.16)

set(DETENT_SOURCES src/detent.c src/detent_store.c)

if(ESP_PLATFORM)
    idf_component_register(SRCS ${DETENT_SOURCES} INCLUDE_DIRS include)
    return()
endif()

project(detent VERSION 0.2.0 LANGUAGES C)
include(GNUInstallDirs)

add_library(detent STATIC ${DETENT_SOURCES})
add_library(detent::detent ALIAS detent)
target_compile_features(detent PUBLIC c_std_99)
target_include_directories(detent PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# As part of another project, it adds the library and nothing else.
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    return()
endif()

install(TARGETS detent EXPORT detent)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT detent FILE detent-config.cmake NAMESPACE detent:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/detent)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL cortex-m0)
    add_executable(pump.elf examples/pump.c examples/microbit/main.c)
    target_link_libraries(pump.elf detent -T${PROJECT_SOURCE_DIR}/examples/microbit/microbit.ld)
elseif(UNIX)
    add_executable(pump examples/pump.c examples/posix/main.c)
    target_link_libraries(pump detent)
endif()

option(DETENT_TESTS "Build the tests, which need Clang. The script 'check' runs them all." OFF)
if(DETENT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
