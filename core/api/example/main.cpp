// Quantizes a model so that it loses at most one point of top-1.
#include <equant/equant.h>

#include <iostream>

int main(int argc, char** argv) {
    if (argc != 5) {
        std::cerr << "Usage: quantize_example MODEL.onnx IMAGES PREPROCESSING OUT.onnx\n";
        return 2;
    }
    equant::Options options;
    options.data = argv[2];
    options.preprocess = argv[3];
    options.recipe = R"({"preset": "fast", "samples": 128})";
    options.maxDropPoints = 1;
    options.onProgress = [shown = std::string()](double done, std::string_view activity) mutable {
        if (activity != shown) std::cerr << int(100 * done) << "% " << activity << '\n';
        shown = activity;
        return true;
    };
    try {
        const equant::Result result = equant::quantize(argv[1], argv[4], options);
        for (const std::string& warning : result.warnings) std::cerr << "warning: " << warning << '\n';
        std::cout << result.floatBytes << " -> " << result.bytes << " bytes, " << result.snrDb << " dB\n";
        if (result.top1Percent)
            std::cout << "Top-1: " << *result.floatTop1Percent << " -> " << *result.top1Percent << '\n';
        return *result.goalMet ? 0 : 3;
    } catch (const equant::Failure& failure) {
        std::cerr << "error: " << failure.what() << '\n';
        return 1;
    }
}
