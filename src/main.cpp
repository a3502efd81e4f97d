#include "gpuspec/cli/cli.hpp"

int main(int argc, char** argv) {
    return gpuspec::cli::run({argv + 1, argv + argc}, GPUSPEC_VERSION);
}
