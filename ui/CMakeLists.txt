find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport LinguistTools OPTIONAL_COMPONENTS Svg)
find_package(QCustomPlotQt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(equant_ui STATIC ${sources})
target_link_libraries(equant_ui PUBLIC equant_core Qt6::Widgets $<TARGET_NAME_IF_EXISTS:Qt6::Svg> PRIVATE QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(equant_ui PUBLIC QT_NO_KEYWORDS)
# Widget code gains nothing from more optimization, and builds in two thirds of the time.
target_compile_options(equant_ui PRIVATE $<$<AND:${gnu_like},$<CONFIG:Release>>:-O1>)
target_precompile_headers(equant_ui PRIVATE <QtWidgets> <fmt/format.h> <chrono> <filesystem> <set> <span> <thread>)

set_target_properties(equant_ui PROPERTIES AUTOMOC ON)
compile_by_folder(equant_ui)

# A Qt without its SVG module, as that for Windows is, gets the icons as PNG.
file(GLOB drawings CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
foreach(icon IN LISTS drawings)
    cmake_path(GET icon STEM name)
    if(NOT TARGET Qt6::Svg)
        add_custom_command(OUTPUT ${name}.png COMMAND rsvg-convert --width 192 --output ${name}.png ${icon} DEPENDS ${icon})
        set(icon ${CMAKE_CURRENT_BINARY_DIR}/${name}.png)
    endif()
    set_source_files_properties(${icon} PROPERTIES QT_RESOURCE_ALIAS ${name})
    list(APPEND icons ${icon})
endforeach()
qt_add_resources(equant_ui icons PREFIX /icons FILES ${icons})
file(GLOB catalogues CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/translations/*.ts)
if(catalogues)
    qt_add_translation(compiled_catalogues ${catalogues} OPTIONS -silent)
    qt_add_resources(equant_ui translations PREFIX /translations BASE ${CMAKE_CURRENT_BINARY_DIR}
                     FILES ${compiled_catalogues})
endif()

add_executable(equant-studio WIN32 ${PROJECT_SOURCE_DIR}/app/studio_main.cpp)
target_link_libraries(equant-studio PRIVATE equant_ui)
