# QCustomPlot is one source file, which is compiled with the studio.
add_library(qcustomplot STATIC ${CMAKE_CURRENT_LIST_DIR}/qcustomplot.cpp ${CMAKE_CURRENT_LIST_DIR}/qcustomplot.h)
set_target_properties(qcustomplot PROPERTIES AUTOMOC ON CXX_STANDARD 17)
target_compile_options(qcustomplot PRIVATE -w -O1)
target_include_directories(qcustomplot SYSTEM PUBLIC ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(qcustomplot PUBLIC Qt6::Widgets Qt6::PrintSupport)
add_library(QCustomPlotQt6::QCustomPlotQt6 ALIAS qcustomplot)
