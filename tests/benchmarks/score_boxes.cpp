#include "core/base/context.h"
#include "core/data/formats/npy.h"
#include "core/tasks/average_precision.h"

// score_boxes COCO.json DETECTIONS.npy PHOTOS    prints the mAP and the seconds that scoring took
// A detection's row holds the photo's number, the corners, the score and the class. Photo N is named "N.jpg".

int main(int argc, char** argv) try {
    using namespace equant;
    if (argc != 4) return 2;
    Names photos;
    for (int i = 0; i < std::stoi(argv[3]); ++i) photos.push_back(fmt::format("{}.jpg", i));
    const Truths truths = parseCoco(readFile(argv[1]), photos);
    const std::vector<float> rows = parseNpy(Bytes::of(readFile(argv[2]))).toFloats();
    std::vector<std::vector<Box>> found(photos.size());
    for (auto row = std::span(rows); !row.empty(); row = row.subspan(7))
        found.at(size_t(row[0])).push_back({row[1], row[2], row[3], row[4], int32_t(row[6]), row[5]});

    const Stopwatch clock;
    std::vector<MatchedPhoto> matched(photos.size());
    std::vector<const MatchedPhoto*> all;
    for (size_t i = 0; i < photos.size(); ++i) {
        matched[i] = matchBoxes(found[i], truths.each[i].boxes, truths.each[i].order);
        all.push_back(&matched[i]);
    }
    const double figure = PrecisionCurves(all).score(std::vector<uint32_t>(photos.size(), 1))[0];
    fmt::print("{} {}\n", figure, clock.seconds());
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
