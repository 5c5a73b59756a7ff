#include "app/flags.h"

namespace equant::cli {

void RecipeFlags::addTraining(CLI::App& command) {
    command.option_defaults()->group("Training");
    const auto option = [&]<class T>(const std::string& name, T TrainingOptions::* member, const std::string& help) {
        return add<T>(command, name, help,
                      [member](Recipe& recipe, const T& value) { recipe.training.*member = value; });
    };
    option("--epochs", &TrainingOptions::epochs, "Passes over the samples (default 3)")->type_name("N");
    option("--batch-size", &TrainingOptions::batchSize, "Samples in each step (default 32)")->type_name("N");
    option("--optimizer", &TrainingOptions::optimizer, "Adam, or SGD with momentum (default adam)");
    option("--learning-rate", &TrainingOptions::learningRate, "The highest rate (default: by optimizer and precision)")
        ->type_name("X");
    option("--schedule", &TrainingOptions::schedule, "How the rate falls (default cosine)");
    option("--placement", &TrainingOptions::placement, "Whose rules place the quantizers (default target)");
    option("--checkpoint", &TrainingOptions::checkpoint, "Save progress here, and resume from it")->type_name("FILE");
    add<QuantizerKind>(command, "--quantizer", "How scales are found (default learned-step)",
                       [](Recipe& recipe, QuantizerKind kind) { recipe.training.quantizers = {kind, kind}; });
    addSwitch(command, "--distill", "Learn the float model's outputs, even if there are labels",
              [](Recipe& recipe) { recipe.training.useLabels = false; });
}

}  // namespace equant::cli
