add_library(equant_python MODULE bridge.cpp job.cpp keywords.cpp)
target_link_libraries(equant_python PRIVATE equant_request)
export_only(equant_python exports.map)
compile_by_folder(equant_python)

# `cmake --install --component python` makes the whole package, as a wheel and the tests take it.
find_program(EQUANT_PYTHON python3 HINTS /usr/bin)
set(package COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY equant DESTINATION . ${package} PATTERN __pycache__ EXCLUDE)
install(TARGETS equant DESTINATION equant/bin ${package})
install(TARGETS equant_python DESTINATION equant/lib ${package})
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/equant DESTINATION equant/lib USE_SOURCE_PERMISSIONS ${package})
install(FILES ${PROJECT_SOURCE_DIR}/resources/demo/NOTICE.txt DESTINATION equant/licences ${package})
install(DIRECTORY ${ONNXRUNTIME_HEADERS}/../../licences/ DESTINATION equant/licences OPTIONAL ${package})
