cmake_minimum_required(VERSION 3.25)
project(Equant VERSION 0.1.0 DESCRIPTION "A studio that quantizes ONNX models" LANGUAGES CXX)

option(EQUANT_BUILD_STUDIO "Build equant-studio, which needs Qt and QCustomPlot" ${PROJECT_IS_TOP_LEVEL})
option(EQUANT_BUILD_TESTS "Build the tests, which need Qt Test" ${PROJECT_IS_TOP_LEVEL})
option(EQUANT_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
# g++ 12 reports these inside the standard library, for correct code.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
if(EQUANT_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
endif()

add_subdirectory(core)
if(EQUANT_BUILD_STUDIO)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
if(EQUANT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
