find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport LinguistTools)
find_package(QCustomPlotQt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(equant_ui STATIC ${sources})
target_link_libraries(equant_ui PUBLIC equant_core Qt6::Widgets PRIVATE Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(equant_ui PUBLIC QT_NO_KEYWORDS)
# Widget code gains nothing from more optimization, and builds in two thirds of the time.
target_compile_options(equant_ui PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(equant_ui PRIVATE <QtWidgets> <fmt/format.h> <chrono> <filesystem> <set> <span> <thread>)

set_target_properties(equant_ui PROPERTIES AUTOMOC ON)
compile_by_folder(equant_ui)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(equant_ui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${icons})
file(GLOB catalogues CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/translations/*.ts)
if(catalogues)
    qt_add_translation(compiled_catalogues ${catalogues} OPTIONS -silent)
    qt_add_resources(equant_ui translations PREFIX /translations BASE ${CMAKE_CURRENT_BINARY_DIR}
                     FILES ${compiled_catalogues})
endif()

add_executable(equant-studio ${PROJECT_SOURCE_DIR}/app/studio_main.cpp)
target_link_libraries(equant-studio PRIVATE equant_ui)
