#include "core/data/labels/sample_table.h"

#include "core/data/labels/sample_finder.h"

namespace equant {
namespace {

constexpr Message kLabelMissing{"label-missing", "It has no label for the sample '%1'.",
                                "Give a row of file name and label for each sample."};
constexpr Message kLabelConflict{"label-conflict", "Line %1 gives '%2' another label than an earlier line.",
                                 "Remove one of them."};
constexpr Message kRowsUnused{"rows-passed-over",
                              "Rows that name no sample were passed over, %1 in all, from line %2 on."};

constexpr size_t kMostColumns = 64;

/// The column that names most samples, and a rating of it.
std::pair<size_t, size_t> fileColumnOf(const Table& table, const SampleFinder& finder) {
    std::map<size_t, std::set<size_t>> named;
    std::map<size_t, size_t> ratings;
    for (const TableRow& row : table.rows) {
        for (size_t column = 0; row.cells.size() > 1 && column < std::min(row.cells.size(), kMostColumns); ++column) {
            const auto sample = finder.find(row.cells[column]);
            // A row number can pass for a file's stem, so a real name counts double.
            if (sample && named[column].insert(*sample).second)
                ratings[column] += parseInteger(row.cells[column]) ? 1 : 2;
        }
    }
    if (ratings.empty()) return {};
    return *std::ranges::max_element(ratings, {}, [](const auto& entry) { return entry.second; });
}

}  // namespace

void refuseUnlabelled(const std::string& sample) { throw Error(failure(kLabelMissing, sample)); }

SampleTable::SampleTable(std::string_view text, const Names& samples) : m_samples(samples) {
    const SampleFinder finder(samples);
    table = readTable(text, ",;\t| ", [&](const Table& reading) { return fileColumnOf(reading, finder).second; });
    const auto [column, rating] = fileColumnOf(table, finder);
    fileColumn = column;
    m_first = table.rows.size();
    if (rating == 0) return;

    NameSet endings;
    for (const std::string& sample : samples) endings.insert(extensionOf(sample));
    for (const TableRow& row : table.rows) {
        if (!m_sampleOfRow.emplace_back(finder.find(row.cell(fileColumn)))) continue;
        m_first = std::min(m_first, m_sampleOfRow.size() - 1);
        endings.insert(extensionOf(row.cell(fileColumn)));
    }
    endings.erase("");
    std::vector<size_t> unused;
    for (size_t i = 0; i < table.rows.size(); ++i) {
        if (m_sampleOfRow[i]) continue;
        // A heading such as "file.name" names no file.
        const bool namesFile = endings.contains(extensionOf(table.rows[i].cell(fileColumn)));
        if (namesFile) ofAbsentFiles.push_back(table.rows[i]);
        if (namesFile || i > m_first) unused.push_back(table.rows[i].line);
    }
    if (!unused.empty()) findings.push_back(note(kRowsUnused, unused.size(), unused[0]));
}

std::optional<size_t> SampleTable::columnHeaded(std::initializer_list<std::string_view> headings) const {
    for (const std::string_view heading : headings) {
        for (const TableRow& row : std::span(table.rows).first(m_first)) {
            for (size_t column = 0; column < row.cells.size(); ++column) {
                if (column != fileColumn && plainHeading(row.cells[column]) == heading) return column;
            }
        }
    }
    return {};
}

std::vector<TableRow> SampleTable::valuesOfSamples(const std::function<std::string(const TableRow&)>& valueOf) const {
    std::vector<TableRow> values(m_samples.size(), {0, {}});
    for (size_t i = 0; i < m_sampleOfRow.size(); ++i) {
        if (!m_sampleOfRow[i]) continue;
        const TableRow read{table.rows[i].line, {valueOf(table.rows[i])}};
        TableRow& value = values[*m_sampleOfRow[i]];
        if (value.line > 0 && value.cells != read.cells)
            throw Error(failure(kLabelConflict, read.line, m_samples[*m_sampleOfRow[i]]));
        value = read;
    }
    for (size_t i = 0; i < values.size(); ++i) {
        if (values[i].line == 0) refuseUnlabelled(m_samples[i]);
    }
    return values;
}

}  // namespace equant
