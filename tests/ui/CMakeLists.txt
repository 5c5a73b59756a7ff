add_library(studio_driver STATIC driver.cpp)
target_link_libraries(studio_driver PUBLIC equant_ui Qt6::Test)
target_compile_options(studio_driver PUBLIC $<$<AND:${gnu_like},$<CONFIG:Release>>:-O1>)

add_test_program(ui_tests suites studio_driver)

add_executable(studio_benchmark tools/benchmark.cpp)
target_link_libraries(studio_benchmark PRIVATE studio_driver test_support)
add_executable(studio_screenshots tools/screenshots.cpp)
target_link_libraries(studio_screenshots PRIVATE studio_driver)

# The job code alone under ThreadSanitizer, which needs no instrumented Qt or ONNX Runtime.
add_executable(jobs_tsan EXCLUDE_FROM_ALL suites/job_runner_test.cpp ../core/main.cpp ../support/suite.cpp
               ../../ui/jobs/job_runner.cpp ../../core/base/context.cpp ../../core/base/diagnostic.cpp tsan_suppressions.cpp)
set_target_properties(jobs_tsan PROPERTIES AUTOMOC ON EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(jobs_tsan PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(jobs_tsan PRIVATE QT_NO_KEYWORDS)
target_compile_options(jobs_tsan PRIVATE -fsanitize=thread -O1 -g1 $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_options(jobs_tsan PRIVATE -fsanitize=thread)
find_package(fmt REQUIRED)
target_link_libraries(jobs_tsan PRIVATE Qt6::Test fmt::fmt)
