#pragma once

#include "core/base/diagnostic.h"
#include "core/data/formats/table.h"
#include "core/graph/graph.h"

namespace equant {

/// A table in which one column names samples, as for classes and for transcripts.
class SampleTable {
public:
    /// Takes the delimiter and the column with which most samples are named.
    SampleTable(std::string_view text, const Names& samples);

    [[nodiscard]] bool namesSamples() const { return m_first < table.rows.size(); }
    /// The first row that names a sample. Only titles, headings and absent files stand above it.
    [[nodiscard]] const TableRow& firstRow() const { return table.rows.at(m_first); }
    /// By the earliest of these headings that a row above the first has.
    [[nodiscard]] std::optional<size_t> columnHeaded(std::initializer_list<std::string_view> headings) const;

    /// For each sample, its line and one cell with its value. Refuses a sample with no row, or with two that differ.
    [[nodiscard]] std::vector<TableRow> valuesOfSamples(
        const std::function<std::string(const TableRow&)>& valueOf) const;

    Table table;
    size_t fileColumn = 0;
    std::vector<TableRow> ofAbsentFiles;
    Diagnostics findings;  ///< about the rows that name no sample

private:
    Names m_samples;
    std::vector<std::optional<size_t>> m_sampleOfRow;
    size_t m_first = 0;
};

/// Throws the error for a sample that a table lacks.
[[noreturn]] void refuseUnlabelled(const std::string& sample);

}  // namespace equant
